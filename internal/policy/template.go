package policy

import (
	_ "embed"
	"fmt"
	"strconv"
	"strings"

	"github.com/vulngraph/vulngraph/internal/license"
)

//go:embed template.yaml
var template string

// Template returns the built-in policy as a file with comments, and in it what
// was carried over from other tools.
func Template(carried Carried) string {
	var rules []string
	for _, rule := range license.BuiltinRules() {
		rules = append(rules, fmt.Sprintf("  - id: %s\n    sentence: %s", rule.ID, rule.Sentence))
	}
	// Go's quoting of text with no control characters is YAML's too.
	var exceptions, ignores strings.Builder
	for _, exception := range carried.Exceptions {
		fmt.Fprintf(&exceptions, "  - package: %q\n    reason: %q\n    expires: %s\n", exception.Package, exception.Reason, exception.Expires)
	}
	for _, ignore := range carried.Ignores {
		id := ignore.ID
		if id == AnyAdvisory {
			id = strconv.Quote(id)
		}
		fmt.Fprintf(&ignores, "- id: %s\n", id)
		if !ignore.Package.IsZero() {
			fmt.Fprintf(&ignores, "  package: %q\n", ignore.Package)
		}
		if len(ignore.Paths) > 0 {
			ignores.WriteString("  paths:\n")
		}
		for _, pattern := range ignore.Paths {
			fmt.Fprintf(&ignores, "  - %q\n", pattern)
		}
		fmt.Fprintf(&ignores, "  reason: %q\n  expires: %s\n", ignore.Reason, ignore.Expires)
	}
	return strings.NewReplacer("{{rules}}", strings.Join(rules, "\n"), "{{exceptions}}", exceptions.String(), "{{ignores}}", ignores.String()).Replace(template)
}
