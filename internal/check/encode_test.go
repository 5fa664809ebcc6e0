package check

import (
	"bufio"
	"bytes"
	"errors"
	"reflect"
	"slices"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vulngraph/vulngraph/internal/target"
)

func plainObservation(name, version, file string, line int) Observation {
	o := newPackageObservation(target.Package{Ecosystem: target.NPM, Name: name, Version: version})
	o.Coverage = []Coverage{HasAdvisories, NotListed, NoRecord}[uint(line)%3]
	o.Verdict, o.Metadata.InGraph, o.Metadata.Evaluated = o.Coverage.verdict(), line > 2, line
	if file != "" {
		o.Locations = []Location{{File: file, Line: line, Dev: new(line > 1)}, {File: "other", Direct: new(false)}}
	}
	return o
}

func FuzzEncoding(f *testing.F) {
	for line, name := range []string{"lodash", "@a/b", `q"\`, "é<&>\u2028", "bad\xff", "", "tab\t"} {
		f.Add(name, "1.0.0", "a/package-lock.json", line)
		f.Add("name", name, "", line)
		f.Add("name", "1.0.0", name, line)
	}
	f.Fuzz(func(t *testing.T, name, version, file string, line int) {
		observations := []Observation{plainObservation(name, version, file, line), {}, plainObservation("a", "1", "b", 1)}
		if line%7 == 6 {
			observations = slices.Repeat(observations, manyObservations/3+1)
		}
		var got bytes.Buffer
		out := bufio.NewWriter(&got)
		err := errors.Join(WriteJSON(out, observations, jsontext.AllowInvalidUTF8(true)), out.Flush())
		want, _ := json.Marshal(observations, jsontext.AllowInvalidUTF8(true))
		if err != nil || !bytes.Equal(got.Bytes(), want) {
			t.Errorf("%v\n got %s\nwant %s", err, &got, want)
		}
	})
}

func TestEncodingKnowsEveryField(t *testing.T) {
	o := plainObservation("name", "1.0.0", "file", 1)
	if _, plain := o.appendPlain(nil); !plain {
		t.Error("a plain observation is left to the library")
	}
	for kind, fields := range map[reflect.Type]int{
		reflect.TypeOf(o): 10, reflect.TypeOf(o.Target): 5, reflect.TypeOf(o.Verdict): 4, reflect.TypeFor[PackageFacts](): 5, reflect.TypeFor[Location](): 7,
	} {
		if kind.NumField() != fields {
			t.Errorf("%s has changed: bring appendPlain up to date", kind)
		}
	}
}
