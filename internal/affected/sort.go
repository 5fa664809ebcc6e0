package affected

import (
	"cmp"
	"slices"

	"github.com/vulngraph/vulngraph/internal/version"
)

// SortVersions orders versions in place and drops repeats of one spelling.
// Those that have no place in the order come last.
func SortVersions(scheme version.Scheme, texts []string) []string {
	if len(texts) < 2 {
		return texts
	}
	queries := make([]Query, len(texts))
	for i, text := range texts {
		queries[i] = NewQuery(scheme, text)
	}
	slices.SortFunc(queries, func(a, b Query) int {
		switch {
		case a.ordered && b.ordered:
			return cmp.Or(version.Compare(a.parsed, b.parsed), cmp.Compare(a.text, b.text))
		case a.ordered:
			return -1
		case b.ordered:
			return 1
		}
		return cmp.Compare(a.text, b.text)
	})
	for i := range queries {
		texts[i] = queries[i].text
	}
	return slices.Compact(texts)
}
