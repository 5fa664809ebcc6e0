package license

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vulngraph/vulngraph/internal/license/library"
	"github.com/vulngraph/vulngraph/internal/license/prose"
	"github.com/vulngraph/vulngraph/internal/license/spdx"
)

// What is added to a known licence is harmless only if it is shown to be: a
// name, a title, a copyright line, or the very wording of permissive licences.
// No list of restrictions could be complete, so none is relied on here.

const (
	// plainWords mean nothing by themselves in a title or credit.
	plainWords = prose.Glue | prose.Holder | prose.Company | prose.Heading | prose.Abbreviation
	loaded     = prose.Binding | prose.Sensitive

	maxNameWords = 14
	// maxUnspacedName bounds a name in a script that has no spaces or capitals.
	maxUnspacedName = 20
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
	switch {
	case takesAway(edit):
	case wholeClauses:
		r.readRemainder(added, false)
		return
	case r.onlyNames(added, edit):
		return
	}
	r.unexplained = append(r.unexplained, r.whole.Around(edit.Start, edit.End).Clauses()...)
}

// takesAway reports whether missing words could have held a right or a negation.
func takesAway(edit library.Edit) bool {
	has := func(class prose.Class) bool {
		return slices.ContainsFunc(edit.Missing, func(t prose.Token) bool { return t.Is(class) })
	}
	switch {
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
		return len(added.Words) <= maxNameWords && r.isCredit(added)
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

// readRemainder accounts for text outside the known licences. Above a licence
// it may be a title or a list of owners.
func (r *textReader) readRemainder(remainder prose.Passage, above bool) {
	for _, clause := range remainder.Clauses() {
		if _, restricts := clause.Restriction(); restricts || !r.readLines(clause, above) && !r.isBoilerplate(clause) {
			r.unexplained = append(r.unexplained, clause)
		}
	}
}

// readLines accepts a clause made of copyright lines, titles and references to licences.
func (r *textReader) readLines(clause prose.Passage, above bool) bool {
	reference, rest := mentions(clause)
	credited := false
	for _, line := range rest.Lines() {
		credited = credited || isCopyrightLine(line)
		if credited && !r.isCredit(line) || !credited && !r.isTitle(line, above || len(reference.Operands) > 0) {
			return false
		}
	}
	switch len(reference.Operands) {
	case 0:
	case 1:
		r.references = append(r.references, reference.Operands[0])
	default:
		r.references = append(r.references, reference)
	}
	return true
}

func isCopyrightLine(line prose.Passage) bool {
	for i, word := range line.Words[:min(len(line.Words), 4)] {
		if word.Token == prose.TokenOf("copyright") || word.Token == prose.TokenOf("c") && i+1 < len(line.Words) && line.Label(i+1) {
			return true
		}
	}
	return false
}

// isCredit accepts the names of owners, but no condition among them.
func (r *textReader) isCredit(line prose.Passage) bool {
	small, english := 0, 0
	for i, word := range line.Words {
		switch {
		case word.Is(loaded) && !line.Capitalised(i) && !word.Is(prose.Company),
			word.Is(prose.Binding) && !inCompanyName(line, i),
			word.Token == prose.TokenOf("no") && !inCompanyName(line, i),
			isUnspacedSentence(line.Spelling(i)):
			return false
		case word.Is(plainWords) || line.Label(i):
		case !line.Capitalised(i) && r.known.Common(word):
			small += 2
		case !line.Capitalised(i):
			small++
		case r.known.Common(word):
			english++
		}
	}
	return small <= 5 && english <= 8
}

func inCompanyName(line prose.Passage, at int) bool {
	for i := at + 1; i < min(at+5, len(line.Words)) && line.Capitalised(i); i++ {
		if line.Words[i].Is(prose.Company) {
			return true
		}
	}
	return false
}

func isUnspacedSentence(word string) bool {
	if !strings.ContainsFunc(word, func(r rune) bool { return unicode.Is(unicode.Lo, r) }) {
		return false
	}
	prohibitions := []string{"禁", "不得", "不可", "仅", "僅", "商用", "非商", "のみ", "금지"}
	return utf8.RuneCountInString(word) > maxUnspacedName || slices.ContainsFunc(prohibitions, func(p string) bool { return strings.Contains(word, p) })
}

// isTitle accepts a line of plain words, with a project's name if one may be there.
func (r *textReader) isTitle(line prose.Passage, named bool) bool {
	names := 0
	for i, word := range line.Words {
		switch {
		case word.Is(loaded) && !word.Is(prose.Company) || isUnspacedSentence(line.Spelling(i)):
			return false
		case word.Is(plainWords) || line.Label(i):
		case !line.Capitalised(i) && r.known.Common(word):
			names += 3
		default:
			names++
		}
	}
	sentence := strings.HasSuffix(line.String(), ".") && !slices.ContainsFunc(line.Words, func(w prose.Word) bool { return w.Is(prose.Heading | prose.Company) })
	return names == 0 || named && names <= 4 && !sentence
}

// isBoilerplate accepts a clause that permissive licences have too, names aside.
func (r *textReader) isBoilerplate(clause prose.Passage) bool {
	if namesRestrictedLicense(clause) || r.known.Vector(clause).Score(library.RestrictedClause) > maxBoilerplateScore {
		return false
	}
	unfamiliar := r.known.Unfamiliar(clause)
	strange := 0
	for _, i := range unfamiliar {
		switch word := clause.Words[i]; {
		case word.Is(loaded) && !word.Is(prose.Company):
			return false
		case !word.Is(plainWords) && !clause.Label(i) && (!clause.Capitalised(i) || r.known.Common(word)):
			strange++
		}
	}
	return 12*strange <= len(clause.Words) && 2*len(unfamiliar) < len(clause.Words)
}

func namesRestrictedLicense(clause prose.Passage) bool {
	reference, _ := mentions(clause)
	return slices.ContainsFunc(reference.Operands, func(e spdx.Expression) bool { return !spdx.TraitOf(e.Term.ID).Free() })
}
