package acceptance

import (
	"flag"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vulngraph/vulngraph/internal/cli"
	"github.com/vulngraph/vulngraph/internal/diag"
	"github.com/vulngraph/vulngraph/internal/schema"
	"github.com/vulngraph/vulngraph/internal/verdict"
)

var extend = flag.Bool("extend", false, "add what is new to testdata/surface.txt")

// surface is a set of lines, each one thing that programs may rely on.
type surface map[string]bool

func (s surface) addCommand(cmd *cobra.Command) {
	s["command "+cmd.CommandPath()] = true
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) { s["flag "+cmd.CommandPath()+" --"+f.Name] = true })
	for _, child := range cmd.Commands() {
		s.addCommand(child)
	}
}

// addJSON calls line for each member, with its path without array indexes and the kind of its value.
func addJSON(t *testing.T, document string, line func(path string, value jsontext.Token)) {
	decoder := jsontext.NewDecoder(strings.NewReader(document))
	for token, err := decoder.ReadToken(); decoder.StackDepth() > 0; token, err = decoder.ReadToken() {
		must(t, err)
		kind, length := decoder.StackIndex(decoder.StackDepth())
		isName := kind == '{' && length%2 == 1 && token.Kind() == '"'
		if isName || token.Kind() == '}' || token.Kind() == ']' {
			continue
		}
		parts := slices.DeleteFunc(slices.Collect(decoder.StackPointer().Tokens()), func(part string) bool { return strings.Trim(part, "0123456789") == "" })
		line(strings.Join(parts, "."), token)
	}
}

// addSchema notes each property and enum value that a schema declares.
func (s surface) addSchema(t *testing.T, name string) {
	document, _ := schema.Get(name)
	addJSON(t, string(document), func(path string, value jsontext.Token) {
		parts := strings.Split(path, ".")
		last := len(parts) - 1
		short := strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "properties" || part == "items" || part == "enum" }), ".")
		switch {
		case parts[last] == "enum" && value.Kind() == '"':
			s["schema "+name+" "+short+" = "+value.String()] = true
		case last > 0 && parts[last-1] == "properties" && value.Kind() == '{':
			s["schema "+name+" "+short] = true
		}
	})
}

// addOutput notes each field that an envelope really has, and its kind.
func (s surface) addOutput(t *testing.T, envelope string) {
	var head struct {
		Command string `json:"command"`
	}
	must(t, json.Unmarshal([]byte(envelope), &head))
	kinds := map[jsontext.Kind]string{'"': "string", '0': "number", 't': "boolean", 'f': "boolean", '{': "object", '[': "array"}
	addJSON(t, envelope, func(path string, value jsontext.Token) {
		if kind := kinds[value.Kind()]; kind != "" && path != "" {
			s["output "+strings.ReplaceAll(head.Command, " ", "-")+" "+path+" "+kind] = true
		}
	})
}

// A program written against a release keeps working in every later one, so no line may leave surface.txt.
func TestNothingDisappears(t *testing.T) {
	now := surface{}
	now.addCommand(cli.Commands())
	for _, name := range schema.Names() {
		now.addSchema(t, name)
	}
	for _, code := range slices.Concat(diag.ErrorCodes(), diag.WarningCodes()) {
		now["code "+string(code)] = true
	}
	for _, reason := range verdict.Reasons() {
		now["reason "+string(reason)] = true
	}
	m := newMachine(t).withSample()
	for line := range strings.Lines(m.succeed(m.offlineCommands()) + m.succeed(`
		vulngraph --json audit --base HEAD || test $? = 10
		vulngraph --json check npm:lodash@latest no-such-file || test $? = 2
		vulngraph --json check npm:lodash@latest
		vulngraph --json init --host claude
		cd ..
		vulngraph --json data keygen --out team
		vulngraph --json data build --sources sources --out signed --key team.key --as-of "$(date -u +%FT%TZ)"
		vulngraph --json data publish signed --to site --key team.key
		vulngraph --json data verify site --public-key team.pub
		vulngraph --json update --offline-dir site --public-key team.pub
		vulngraph --json status`)) {
		if strings.HasPrefix(line, `{"schema":"vulngraph.command.v1"`) && !strings.Contains(line, `"command":"demo"`) {
			now.addOutput(t, line)
		}
	}

	const path = "testdata/surface.txt"
	all := maps.Clone(now)
	for line := range strings.Lines(readFile(t, path)) {
		line = strings.TrimSpace(line)
		if !now[line] {
			t.Errorf("gone: %s", line)
		}
		delete(now, line)
		all[line] = true
	}
	if *extend {
		writeFile(t, path, strings.Join(slices.Sorted(maps.Keys(all)), "\n")+"\n")
	} else if len(now) > 0 {
		t.Errorf("promise these with `go test ./acceptance -run NothingDisappears -extend`:\n%s", strings.Join(slices.Sorted(maps.Keys(now)), "\n"))
	}
}
