package cli

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/vulngraph/vulngraph/internal/demo"
	"github.com/vulngraph/vulngraph/internal/schema"
)

func expectStatus(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) == 0 {
		ts.Fatalf("usage: status N ARGS…")
	}
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	err = ts.Exec("vulngraph", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if got != want {
		ts.Fatalf("exit status %d, want %d", got, want)
	}
	if stdout := ts.ReadFile("stdout"); strings.HasPrefix(stdout, `{"schema":"`+envelopeSchema) {
		ts.Check(validateEnvelope(stdout))
	}
}

var compiledSchemas = sync.OnceValues(func() (map[string]*jsonschema.Schema, error) {
	compiled := map[string]*jsonschema.Schema{}
	for _, name := range schema.Names() {
		// Each is compiled alone, as a client that ran `vulngraph schema` would.
		text, _ := schema.Get(name)
		document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		compiler := jsonschema.NewCompiler()
		compiler.AssertFormat()
		if err := compiler.AddResource(name, document); err != nil {
			return nil, err
		}
		if compiled[name], err = compiler.Compile(name); err != nil {
			return nil, err
		}
	}
	return compiled, nil
})

// validateEnvelope checks the envelope, and its data by the command's schema.
func validateEnvelope(output string) error {
	schemas, err := compiledSchemas()
	if err != nil {
		return err
	}
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(output))
	if err != nil {
		return err
	}
	if err := schemas["command"].Validate(document); err != nil {
		return err
	}
	fields := document.(map[string]any)
	data, hasData := fields["data"]
	name := strings.ReplaceAll(fields["command"].(string), " ", "-")
	switch {
	case !hasData:
		return nil
	case name == "check", name == "scan", name == "demo":
		for _, observation := range data.([]any) {
			if err := schemas["observation"].Validate(observation); err != nil {
				return err
			}
		}
		return nil
	case schemas[name] == nil:
		return fmt.Errorf("there is no schema %q", name)
	}
	return schemas[name].Validate(data)
}

func zipFolder(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: zip OUT DIR")
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	ts.Check(archive.AddFS(os.DirFS(ts.MkAbs(args[1]))))
	ts.Check(archive.Close())
	ts.Check(os.MkdirAll(filepath.Dir(ts.MkAbs(args[0])), 0o755))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), packed.Bytes(), 0o644))
}

func writeSample(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: sample DIR")
	}
	sources, err := demo.Sources()
	ts.Check(err)
	ts.Check(os.CopyFS(ts.MkAbs(args[0]), sources))
}

func installSample(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) > 1 {
		ts.Fatalf("usage: install [DIR]")
	}
	if len(args) == 0 {
		args = []string{ts.Getenv("WORK") + "/.sources"}
		writeSample(ts, false, args)
	}
	out := ts.Getenv("WORK") + "/.release"
	ts.Check(ts.Exec("vulngraph", "data", "build", "--sources", args[0], "--out", out, "--as-of", ts.Getenv("TEST_NOW")))
	ts.Check(ts.Exec("vulngraph", "update", "--offline-dir", out))
}
