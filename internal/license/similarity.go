package license

import (
	"fmt"
	"slices"

	"github.com/vulngraph/vulngraph/internal/license/library"
	"github.com/vulngraph/vulngraph/internal/license/prose"
	"github.com/vulngraph/vulngraph/internal/license/spdx"
	"github.com/vulngraph/vulngraph/internal/license/trait"
)

// Thresholds on the library's axes. docs/licences.md says how they were chosen.
const (
	// worstClauseWeight is how much the worst clause adds to a text's score.
	worstClauseWeight = 0.3

	maxPermissiveScore = -0.5
	maxHarmlessClause  = 0.7
	minRestrictedScore = 0.55
	// minTellingScore takes its place where a text has a topic that isTelling.
	minTellingScore = 0.25
	// minStatedClause confirms a restriction that was found by its wording.
	minStatedClause = 0.1
	kindMargin      = 0.2
	minWeakScore    = 0.45
)

const (
	minComparableWords = 10
	maxStatementWords  = 60
	// maxWaivingClauses is the length up to which a waiver would sway a text's score.
	maxWaivingClauses = 8
)

// isTelling is true of the topics that permissive licences hardly ever raise.
func isTelling(m prose.Mention) bool {
	return m.Stance != prose.Aside && (m.Topic == prose.NonCommercial || m.Topic == prose.ReverseEngineering || m.Topic == prose.NonTransferable)
}

// comparison is how clauses compare with the labelled licences.
type comparison struct {
	vector library.Vector
	score  float64
	words  int
	// worst is the clause most like those of restricted licences.
	worst      prose.Passage
	worstScore float64
	// stated holds the clauses that plainly state a restriction.
	stated  []prose.Passage
	telling bool
}

func (r *textReader) compare(clauses []prose.Passage) comparison {
	c := comparison{worst: clauses[0], worstScore: -1}
	var compared []library.Vector
	for _, clause := range clauses {
		if _, ok := clause.Restriction(); ok {
			c.stated = append(c.stated, clause)
		} else if len(clauses) < maxWaivingClauses && clause.Waives() {
			continue
		}
		vector := r.known.Vector(clause)
		compared = append(compared, vector)
		c.words += len(clause.Words)
		c.telling = c.telling || slices.ContainsFunc(clause.Mentions(), isTelling)
		if score := vector.Score(library.RestrictedClause); score > c.worstScore && len(clause.Words) > 3 {
			c.worst, c.worstScore = clause, score
		}
	}
	c.vector = r.known.Join(compared)
	c.score = c.vector.Score(library.RestrictedText) + float64(worstClauseWeight*c.worstScore)
	return c
}

// classify judges a text as a whole. Of its clauses, only the open ones are
// not vouched for by a known licence.
func (r *textReader) classify(open []prose.Passage) Result {
	clauses := r.whole.Clauses()
	whole := r.compare(clauses)
	rest := whole
	if len(open) != len(clauses) {
		rest = r.compare(open)
	}
	if result, ok := r.statedRestriction(rest); ok {
		return result
	}
	if whole.words >= minComparableWords && (whole.score >= minRestrictedScore || rest.telling && whole.score >= minTellingScore) {
		kinds, clause := whole.kinds(), rest.worst
		if len(rest.stated) > 0 {
			clause = typicalClause(rest.stated, kinds[0])
		}
		return r.oneOf(kinds, clause, fmt.Sprintf("it resembles %s licences", kinds[0]))
	}
	grant := slices.IndexFunc(clauses, prose.Passage.Grants)
	named := slices.IndexFunc(open, namesRestrictedLicense)
	switch {
	case len(rest.stated) > 0:
		return doubt(MethodSimilarity, quote(rest.stated[0]), "this clause may be a restriction")
	case r.altered:
		return doubt(MethodKnownText, quote(rest.worst), "this is not part of the known text, and may change its terms")
	case named >= 0:
		return doubt(MethodSimilarity, quote(open[named]), "it refers to a licence that is not permissive")
	case grant < 0:
		return doubt(MethodSimilarity, quote(rest.worst), "no clause plainly grants a right")
	case whole.score > maxPermissiveScore || rest.worstScore > maxHarmlessClause || rest.telling:
		return doubt(MethodSimilarity, quote(rest.worst), "it is not clearly like permissive licences, nor clearly like restricted ones")
	}
	return r.oneOf([]trait.Trait{trait.Permissive}, clauses[grant], "the text and each clause resemble permissive licences")
}

// statedRestriction takes a few sentences at their word: they are too short to
// compare with whole licences.
func (r *textReader) statedRestriction(c comparison) (Result, bool) {
	var result Result
	found := false
	for _, clause := range c.stated {
		t, _ := clause.Restriction()
		// "May not use" and "may not distribute" also lead into harmless conditions.
		vague := t == trait.Proprietary || t == trait.RestrictedUse
		if c.words > maxStatementWords || vague && r.known.Vector(clause).Score(library.RestrictedClause) < minStatedClause {
			continue
		}
		if next := r.oneOf([]trait.Trait{t}, clause, "this clause "+t.Meaning()); !found || next.Verdict.StricterThan(result.Verdict) {
			result, found = next, true
		}
	}
	return result, found
}

// kinds lists the traits that a restricted text may have, the likeliest first.
func (c comparison) kinds() []trait.Trait {
	other := trait.Proprietary
	if slices.ContainsFunc(c.stated, func(clause prose.Passage) bool { t, _ := clause.Restriction(); return t == trait.NonCommercial }) {
		other = trait.NonCommercial
	}
	// Limited copyleft is the milder reading, so it needs more than an even chance.
	switch copyleft, weak := c.vector.Score(library.CopyleftText), c.vector.Score(library.WeakCopyleftText); {
	case copyleft >= kindMargin && weak >= minWeakScore:
		return []trait.Trait{trait.WeakCopyleft}
	case copyleft >= kindMargin:
		return []trait.Trait{trait.Copyleft}
	case copyleft > 0:
		return []trait.Trait{trait.Copyleft, other}
	case copyleft > -kindMargin:
		return []trait.Trait{other, trait.Copyleft}
	default:
		return []trait.Trait{other}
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
