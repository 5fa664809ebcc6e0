package affected

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/vulngraph/vulngraph/internal/testkit"
	"github.com/vulngraph/vulngraph/internal/version"
)

func TestMain(m *testing.M) { testkit.RunSeeded(m) }

func TestIntervals(t *testing.T) {
	kinds := map[string]End{"in": Open, "fix": Fixed, "last": LastAffected, "limit": Limit}
	for words, want := range map[string]string{
		"in=0":                                       "[*]",
		"fix=2.0.0 in=1.0.0":                         "[>=1.0.0 <2.0.0]",
		"in=1.0.0 last=1.0.0":                        "[=1.0.0]",
		"in=3.0.0 in=1.0.0 fix=2.0.0":                "[>=1.0.0 <2.0.0 >=3.0.0]",
		"in=1.0.0 fix=2.0.0 in=2.0.0 fix=3.0.0":      "[>=1.0.0 <2.0.0 >=2.0.0 <3.0.0]",
		"in=0 limit=2.0.0":                           "[<2.0.0]",
		"in=0 limit=2.0.0 limit=*":                   "[*]",
		"in=1.0.0 fix=2.0.0 in=4.0.0 limit=3.0.0":    "[>=1.0.0 <2.0.0]",
		"fix=2.0.0":                                  "[>=? <2.0.0]",
		"in=0 fix=0.0.0-20200101000000-abcdefabcdef": "[<0.0.0-20200101000000-abcdefabcdef]",
	} {
		var events []Event
		for word := range strings.FieldsSeq(words) {
			kind, text, _ := strings.Cut(word, "=")
			events = append(events, Event{kinds[kind], text})
		}
		if got := fmt.Sprint(Intervals(version.SemVer, events)); got != want {
			t.Errorf("%s: got %s, want %s", words, got, want)
		}
	}
}

// The reference is the evaluation loop of the OSV specification, over whole numbers.
func TestMatchAgreesWithTheSpecification(t *testing.T) {
	spell := func(n int) string { return fmt.Sprintf("1.%d.0", n) }
	rapid.Check(t, func(t *rapid.T) {
		points := rapid.SliceOfNDistinct(rapid.IntRange(1, 12), 1, 7, rapid.ID).Draw(t, "points")
		slices.Sort(points)
		events := []Event{{Open, spell(points[0])}}
		for _, point := range points[1:] {
			events = append(events, Event{rapid.SampledFrom([]End{Open, Fixed, LastAffected}).Draw(t, "kind"), spell(point)})
		}
		versions := Versions{Intervals: Intervals(version.SemVer, rapid.Permutation(events).Draw(t, "order"))}
		for n := range 14 {
			want := false
			for i, event := range events {
				if n > points[i] || n == points[i] && event.Kind != LastAffected {
					want = event.Kind == Open
				}
			}
			query := NewQuery(version.SemVer, spell(n))
			if got, _ := versions.Match(&query); (got == Affected) != want || got != Affected && got != Unaffected {
				t.Fatalf("%s in %v: got %v, want affected=%v", spell(n), versions.Intervals, got, want)
			}
		}
	})
}

func TestSortVersions(t *testing.T) {
	got := SortVersions(version.SemVer, []string{"soon", "1.10.0", "1.9.0", "1.10.0"})
	if want := []string{"1.9.0", "1.10.0", "soon"}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
