package license

import (
	"fmt"
	"slices"

	"github.com/vulngraph/vulngraph/internal/license/library"
	"github.com/vulngraph/vulngraph/internal/license/prose"
	"github.com/vulngraph/vulngraph/internal/license/spdx"
	"github.com/vulngraph/vulngraph/internal/license/trait"
)

// Thresholds on the library's axes, chosen by cross-validation (TestAccuracy).
var (
	maxPermissiveScore  = -0.3
	maxHarmlessClause   = 0.2
	maxBoilerplateScore = -0.3
	minRestrictedScore  = 0.3
	minStatedScore      = -0.1
	kindMargin          = 0.25
)

const (
	minComparableWords = 20
	maxStatementWords  = 60
)

var Trace func(string, ...any)

// comparison is how clauses compare with the labelled licences.
type comparison struct {
	vector library.Vector
	score  float64
	words  int
	// worst is the clause most like those of restricted licences.
	worst      prose.Passage
	worstScore float64
	// stated holds the clauses that plainly state a restriction.
	stated []prose.Passage
}

func (r *textReader) compare(clauses []prose.Passage) comparison {
	c := comparison{worst: clauses[0], worstScore: -1}
	var compared []prose.Passage
	for _, clause := range clauses {
		if _, ok := clause.Restriction(); ok {
			c.stated = append(c.stated, clause)
		} else if len(clauses) < 8 && clause.Waives() {
			continue
		}
		compared = append(compared, clause)
		c.words += len(clause.Words)
		if score := r.known.Vector(clause).Score(library.RestrictedClause); score > c.worstScore && len(clause.Words) > 3 {
			c.worst, c.worstScore = clause, score
		}
	}
	c.vector = r.known.Vector(compared...)
	c.score = c.vector.Score(library.RestrictedText)
	return c
}

// classify judges a text in which no known licence was found.
func (r *textReader) classify(clauses []prose.Passage) Result {
	c := r.compare(clauses)
	if Trace != nil {
		Trace("C %.3f %.3f %d %d %.3f %.3f", c.score, c.worstScore, len(c.stated), c.words, c.vector.Score(library.CopyleftText), c.vector.Score(library.WeakCopyleftText))
	}
	if result, ok := r.restricted(c, clauses); ok {
		return result
	}
	grant := slices.IndexFunc(clauses, grants)
	named := slices.IndexFunc(clauses, namesRestrictedLicense)
	switch {
	case len(c.stated) > 0:
		return doubt(MethodSimilarity, quote(c.stated[0]), "this clause may be a restriction")
	case named >= 0:
		return doubt(MethodSimilarity, quote(clauses[named]), "it refers to a licence that is not permissive")
	case grant < 0:
		return doubt(MethodSimilarity, quote(c.worst), "no clause plainly grants a right")
	case c.score > maxPermissiveScore || c.worstScore > maxHarmlessClause:
		return doubt(MethodSimilarity, quote(c.worst), "it is not clearly like permissive licences, nor clearly like restricted ones")
	}
	return r.oneOf([]trait.Trait{trait.Permissive}, clauses[grant], "the text and each clause resemble permissive licences")
}

// judgeAdditions judges what was added to known licences, or changed in them. It is never Safe unless the policy allows the restriction found.
func (r *textReader) judgeAdditions() Result {
	c := r.compare(r.unexplained)
	if Trace != nil {
		w := r.compare(r.whole.Clauses())
		Trace("A %.3f %.3f %d %d %.3f %.3f %.3f", c.score, c.worstScore, len(c.stated), c.words, c.vector.Score(library.CopyleftText), c.vector.Score(library.WeakCopyleftText), w.score)
	}
	unsure := doubt(MethodKnownText, quote(c.worst), "this is not part of the known text, and may change its terms")
	if result, ok := r.restricted(c, r.unexplained); ok {
		return stricter(result, unsure)
	}
	return unsure
}

// restricted gives the policy's verdict on clauses that clearly restrict.
func (r *textReader) restricted(c comparison, clauses []prose.Passage) (Result, bool) {
	switch {
	case len(c.stated) > 0 && c.words <= maxStatementWords:
		var result Result
		for i, clause := range c.stated {
			t, _ := clause.Restriction()
			if next := r.oneOf([]trait.Trait{t}, clause, "this clause "+t.Meaning()); i == 0 || next.Verdict.StricterThan(result.Verdict) {
				result = next
			}
		}
		return result, true
	case c.words >= minComparableWords && (c.score >= minRestrictedScore || len(c.stated) > 0 && c.score >= minStatedScore):
		kinds := c.kinds()
		clause := c.worst
		if len(c.stated) > 0 {
			clause = typicalClause(c.stated, kinds[0])
		}
		return r.oneOf(kinds, clause, fmt.Sprintf("it resembles %s licences", kinds[0])), true
	default:
		return Result{}, false
	}
}

// kinds lists the traits that a restricted text may have, the likeliest first.
func (c comparison) kinds() []trait.Trait {
	other := []trait.Trait{trait.Proprietary}
	if slices.ContainsFunc(c.stated, func(clause prose.Passage) bool { t, _ := clause.Restriction(); return t == trait.NonCommercial }) {
		other = []trait.Trait{trait.NonCommercial}
	}
	copyleft := either(c.vector.Score(library.WeakCopyleftText), []trait.Trait{trait.WeakCopyleft}, []trait.Trait{trait.Copyleft})
	return either(c.vector.Score(library.CopyleftText), copyleft, other)
}

func either(score float64, positive, negative []trait.Trait) []trait.Trait {
	switch {
	case score >= kindMargin:
		return positive
	case score > 0:
		return slices.Concat(positive, negative)
	case score > -kindMargin:
		return slices.Concat(negative, positive)
	default:
		return negative
	}
}

// oneOf gives the verdict on a text that has one of the traits, if the policy treats them alike.
func (r *textReader) oneOf(traits []trait.Trait, clause prose.Passage, reason string) Result {
	first := r.policy.rule(spdx.Term{}, traits[0])
	for _, t := range traits[1:] {
		if r.policy.rule(spdx.Term{}, t).verdict != first.verdict {
			return doubt(MethodSimilarity, quote(clause), fmt.Sprintf("it may be %s or %s, which the policy treats differently", traits[0], t))
		}
	}
	return first.result(MethodSimilarity, traits[0], quote(clause), reason)
}
