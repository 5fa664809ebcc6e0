package license

import (
	"slices"
	"strings"

	"github.com/vulngraph/vulngraph/internal/license/library"
	"github.com/vulngraph/vulngraph/internal/license/prose"
	"github.com/vulngraph/vulngraph/internal/license/spdx"
)

// What is added to a known licence is harmless only if it is shown to be: a
// name, one of the forms, or the very wording of permissive licences.
// No list of restrictions could be complete, so none is relied on here.

const (
	// maxBoilerplateScore is the score of a clause that is clearly like those of permissive licences.
	maxBoilerplateScore = -0.3
	maxStrungWords      = 20
	// minStockWords is the length below which a clause has too few phrases for their being familiar to show anything.
	minStockWords = 8
	// minDroppedClause is the length from which missing words are a whole
	// condition or disclaimer, whose absence takes no right away.
	minDroppedClause = 15
)

// readEdit accounts for one difference from a known text.
func (r *textReader) readEdit(edit library.Edit) {
	added := r.whole.Slice(edit.Start, edit.End)
	if len(edit.Missing) == 1 && added.Joined() == edit.Missing[0] {
		return // a word broken by a hyphen
	}
	wholeClauses := edit.End > edit.Start && edit.End < len(r.whole.Words) && r.whole.Words[edit.End].OpensClause && added.Words[0].OpensClause
	context := r.whole.Slice(max(edit.Start-2, 0), min(edit.End+2, len(r.whole.Words)))
	switch {
	case r.rewordsAside(added, context, edit):
		return
	case takesAway(edit):
	case wholeClauses:
		r.readRemainder(added, false)
		return
	case slices.ContainsFunc(context.Mentions(), func(m prose.Mention) bool { return m.Topic == prose.Unmodified }):
		// "With or without modification" loses its sense with two small words.
	case r.onlyNames(added, edit), r.rewords(context, edit):
		return
	}
	r.unexplained = append(r.unexplained, r.whole.Around(edit.Start, edit.End).Clauses()...)
}

// rewords accepts a change whose every phrase is found in permissive licences,
// in a clause that is still like theirs.
func (r *textReader) rewords(context prose.Passage, edit library.Edit) bool {
	return !slices.ContainsFunc(edit.Missing, func(t prose.Token) bool { return t.Is(prose.Sensitive) }) &&
		!strings.ContainsAny(r.whole.Slice(edit.Start, edit.End).Cues(), "nNxo") &&
		r.known.Familiar(context) && r.areBoilerplate(r.whole.Around(edit.Start, edit.End))
}

// rewordsAside accepts any stock wording of a disclaimer or of the clause on
// endorsement. Those grant nothing, so no right is lost with their words.
func (r *textReader) rewordsAside(added, context prose.Passage, edit library.Edit) bool {
	around := r.whole.Around(edit.Start, edit.End)
	if around.Shouts() && !r.known.Familiar(context) {
		return false // in capitals, a name cannot be told from a condition
	}
	return len(edit.Missing) < minDroppedClause && !slices.ContainsFunc(edit.Missing, func(t prose.Token) bool { return t.Is(prose.Grant) }) &&
		len(around.Clauses()) == 1 && around.IsAside() && !slices.ContainsFunc(added.Mentions(), isLimit) && r.areBoilerplate(around)
}

func (r *textReader) areBoilerplate(passage prose.Passage) bool {
	return !slices.ContainsFunc(passage.Clauses(), func(clause prose.Passage) bool {
		_, restricts := clause.Restriction()
		return restricts || !r.isBoilerplate(clause)
	})
}

// isLimit leaves out "may not" and "without written permission", which every
// clause on endorsement has.
func isLimit(m prose.Mention) bool {
	return m.Topic.Limits() && m.Topic != prose.Forbidding && m.Topic != prose.Asking
}

// takesAway reports whether missing words could have held a right or a negation.
func takesAway(edit library.Edit) bool {
	has := func(class prose.Class) bool {
		return slices.ContainsFunc(edit.Missing, func(t prose.Token) bool { return t.Is(class) })
	}
	switch {
	case edit.Before == 0 && len(edit.Missing) < minDroppedClause && slices.Contains(edit.Missing, prose.TokenOf("granted")):
		return true
	case edit.After == 0 || edit.Before == 0 || len(edit.Missing) >= minDroppedClause:
		return has(prose.Right) && has(prose.Grant) || has(prose.Right) && edit.Before != 0 && edit.After != 0 && edit.Before.Is(prose.Right|prose.Grant)
	default:
		return has(prose.Right | prose.Grant | prose.Binding)
	}
}

// onlyNames accepts small words anywhere, and a name where the licence has its owner's.
func (r *textReader) onlyNames(added prose.Passage, edit library.Edit) bool {
	slot := edit.Before.Is(prose.Holder) || edit.After.Is(prose.Holder) || edit.Before == prose.TokenOf("by") ||
		slices.ContainsFunc(edit.Missing, func(t prose.Token) bool { return t.Is(prose.Holder) })
	if slot {
		return len(added.Words) <= maxNameWords && r.areOwners(added, true)
	}
	for i, word := range added.Words {
		if !word.Is(prose.Glue|prose.Holder) && !added.Label(i) {
			return false
		}
	}
	// "Free of charge" must not become "of charge", nor "any person" "the author".
	return len(edit.Missing) >= minDroppedClause || len(added.Words) == 0 && !edit.Before.Is(prose.Grant) ||
		!slices.ContainsFunc(edit.Missing, func(t prose.Token) bool { return !t.Is(plainWords) })
}

// readRemainder accounts for text outside the known licences. head is set above the first.
func (r *textReader) readRemainder(remainder prose.Passage, head bool) {
	for _, clause := range remainder.Clauses() {
		_, restricts := clause.Restriction()
		switch {
		case !restricts && r.fitsForms(clause, head):
			r.noteReferences(clause)
		case restricts || !r.isBoilerplate(r.afterCredits(clause)):
			r.unexplained = append(r.unexplained, clause)
		}
	}
}

// afterCredits drops the copyright lines that a clause starts with, whose
// familiar words would vouch for the rest.
func (r *textReader) afterCredits(clause prose.Passage) prose.Passage {
	var credits creditReader
	lines, start := clause.Lines(), 0
	for _, line := range lines[:len(lines)-1] {
		if from, to := credits.read(r, line); from > 0 || to < len(line.Words) {
			break
		}
		start += len(line.Words)
	}
	return clause.Slice(start, len(clause.Words))
}

func (r *textReader) noteReferences(clause prose.Passage) {
	switch reference, _ := mentions(clause); len(reference.Operands) {
	case 0:
	case 1:
		r.references = append(r.references, reference.Operands[0])
	default:
		r.references = append(r.references, reference)
	}
}

// isBoilerplate accepts a clause that permissive licences have too, names aside.
func (r *textReader) isBoilerplate(clause prose.Passage) bool {
	if namesRestrictedLicense(clause) || r.known.Vector(clause).Score(library.RestrictedClause) > maxBoilerplateScore {
		return false
	}
	// A few licences that are labelled permissive have conditions that others would mind.
	if slices.ContainsFunc(clause.Mentions(), func(m prose.Mention) bool {
		return m.Stance != prose.Aside && (m.Topic.Limits() && m.Topic != prose.Agreement || m.Stance == prose.Denied && m.Topic < prose.AnyPurpose)
	}) {
		return false
	}
	unfamiliar := r.known.Unfamiliar(clause)
	strange := 0
	for _, i := range unfamiliar {
		switch word := clause.Words[i]; {
		case word.Is(loaded) && !word.Is(prose.Company):
			return false
		case word.Is(prose.Glue | prose.Holder | prose.Company | prose.Abbreviation), clause.Label(i):
		case !clause.Capitalised(i) || r.known.Common(word):
			strange++
		}
	}
	// Familiar phrases can be strung into a new condition, so a short clause that
	// is no disclaimer must be familiar at every joint.
	runsOn := clause.Gap(len(clause.Words)) == " " && clause.Has(prose.Right) // the reworded opening of a licence
	if !clause.IsAside() && (len(clause.Words) < minStockWords && !runsOn || len(clause.Words) <= maxStrungWords && !r.known.Familiar(clause)) {
		return false
	}
	return 12*strange <= len(clause.Words) && 2*len(unfamiliar) < len(clause.Words)
}

func namesRestrictedLicense(clause prose.Passage) bool {
	reference, _ := mentions(clause)
	return slices.ContainsFunc(reference.Operands, func(e spdx.Expression) bool { return !spdx.TraitOf(e.Term.ID).Free() })
}
