// Package affected decides whether an advisory applies to a version, as the OSV
// specification defines it. Ordering a range's events is done once, by Intervals;
// Versions.Match then only compares.
package affected

import (
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/vulngraph/vulngraph/internal/version"
)

// Versions is the set of one package's versions that one advisory affects.
type Versions struct {
	Intervals []Interval
	// Listed are versions that the advisory names one by one.
	Listed []string
	// Fixes are all the versions that it names as fixed.
	Fixes []string
	// Doubt is set when some entry for the package gave nothing to compare with.
	Doubt Outcome
}

// End says how an interval ends. Snapshots store these numbers.
type End uint8

// The ways an interval ends.
const (
	Open         End = iota
	Fixed            // before Until, which has the fix
	LastAffected     // with Until
	Limit            // before Until, which is no fix
	KnownBefore      // open, but only known to be affected before Until
	KnownThrough     // open, but only known to be affected up to Until
)

// Interval is an unbroken run of affected versions.
type Interval struct {
	// From is the first affected version, or empty for the very first.
	From  string
	Until string
	End   End
	// SemVer marks a SEMVER range in an ecosystem that has an order of its own.
	SemVer bool
}

// Everything reports whether the interval holds every version.
func (i Interval) Everything() bool { return i.From == "" && i.End == Open }

// String writes the interval as comparisons, such as ">=1.0.0 <1.4.2".
func (i Interval) String() string {
	var parts []string
	if i.From != "" {
		parts = append(parts, ">="+i.From)
	}
	switch {
	case i.End == LastAffected && i.From == i.Until:
		return "=" + i.From
	case i.End == LastAffected, i.End == KnownThrough:
		parts = append(parts, "<="+i.Until)
	case i.End != Open:
		parts = append(parts, "<"+i.Until)
	case i.From == "":
		return "*"
	}
	return strings.Join(parts, " ")
}

// Outcome is the answer for one version. Of several answers the greatest
// stands. Snapshots store these numbers.
type Outcome uint8

// The outcomes.
const (
	Unaffected Outcome = iota
	NoVersionsGiven
	GitRangesOnly
	PastLastKnown
	UnorderedBound
	UnorderedVersion
	Affected
)

// Query is a version, parsed once for many comparisons.
type Query struct {
	text    string
	scheme  version.Scheme
	parsed  version.Version
	ordered bool
	known   Known
}

// NewQuery prepares a version for matching.
func NewQuery(scheme version.Scheme, text string) Query {
	parsed, err := scheme.Parse(text)
	return Query{text: text, scheme: scheme, parsed: parsed, ordered: err == nil}
}

// Known remembers the versions of one scheme as they are parsed, for those who
// match many against the same bounds. A nil one remembers nothing.
type Known map[string]*Query

// Query is NewQuery for a version that shares what is known.
func (k Known) Query(scheme version.Scheme, text string) Query {
	if query := k[text]; query != nil {
		return *query
	}
	query := NewQuery(scheme, text)
	if query.known = k; k != nil {
		k[text] = new(query)
	}
	return query
}

// Other prepares another version of the same package.
func (q *Query) Other(text string) Query { return q.known.Query(q.scheme, text) }

// Compare orders the version against another. It fails if either has no place
// in the order, or only one is a legacy version: those sort first whenever
// they were published. The order is then still the scheme's, or else zero.
func (q *Query) Compare(other string) (order int, ok bool) {
	if !q.ordered {
		return 0, false
	}
	bound := q.Other(other)
	if !bound.ordered {
		return 0, false
	}
	return version.Compare(q.parsed, bound.parsed), q.parsed.Legacy() == bound.parsed.Legacy()
}

// Match decides one version. If it is affected, the interval that holds it comes too.
func (v *Versions) Match(q *Query) (Outcome, Interval) {
	outcome := v.Doubt
	for _, interval := range v.Intervals {
		decided := interval.match(q)
		if decided == Affected {
			return Affected, interval
		}
		outcome = max(outcome, decided)
	}
	if slices.ContainsFunc(v.Listed, q.equals) {
		return Affected, Interval{From: q.text, Until: q.text, End: LastAffected}
	}
	if !q.ordered && len(v.Listed) > 0 {
		outcome = UnorderedVersion
	}
	return outcome, Interval{}
}

// Everything reports whether every version is affected.
func (v *Versions) Everything() bool {
	return slices.ContainsFunc(v.Intervals, Interval.Everything)
}

func (q *Query) equals(other string) bool {
	if q.text == other {
		return true
	}
	order, ok := q.Compare(other)
	return ok && order == 0
}

func (i Interval) match(q *Query) Outcome {
	if !q.ordered {
		return UnorderedVersion
	}
	// SemVer has nothing to say of a version like 1.0.post1: there the ecosystem's order holds.
	if i.SemVer && semver.IsValid("v"+strings.TrimPrefix(q.text, "v")) {
		asSemVer := NewQuery(version.SemVer, q.text)
		q = &asSemVer
	}
	outcome := Affected
	if i.End != Open {
		order, ok := q.Compare(i.Until)
		inclusive := i.End == LastAffected || i.End == KnownThrough
		switch {
		case !ok:
			outcome = q.undecided()
		case order < 0, order == 0 && inclusive:
		case i.End == KnownBefore, i.End == KnownThrough:
			outcome = PastLastKnown
		default:
			return Unaffected
		}
	}
	if i.From != "" {
		switch order, ok := q.Compare(i.From); {
		case order > 0: // a legacy start counts as early, which errs towards a finding
		case !ok:
			return q.undecided()
		case order < 0:
			return Unaffected
		}
	}
	return outcome
}

// undecided says which side of a failed comparison was at fault.
func (q *Query) undecided() Outcome {
	if q.parsed.Legacy() {
		return UnorderedVersion
	}
	return UnorderedBound
}
