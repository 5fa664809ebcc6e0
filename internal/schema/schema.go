// Package schema holds the JSON Schemas (2020-12) of everything that the program prints.
//
// "command" describes the envelope, and "observation" an item of the data of
// check, scan and demo. Every other schema describes the data of the command
// whose name it bears, with a dash for the space in "data build".
package schema

import (
	"embed"
	"strings"
)

//go:embed *.json
var files embed.FS

// Names lists the schemas in order.
func Names() []string {
	entries, _ := files.ReadDir(".") // the root of an embedded tree always reads
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = strings.TrimSuffix(entry.Name(), ".json")
	}
	return names
}

// ID returns the name under which output declares a schema.
func ID(name string) string { return "vulngraph." + name + ".v1" }

// Get returns a schema by its name or its id.
func Get(name string) ([]byte, bool) {
	name = strings.TrimSuffix(strings.TrimPrefix(name, "vulngraph."), ".v1")
	document, err := files.ReadFile(name + ".json")
	return document, err == nil
}
