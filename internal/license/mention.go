package license

import (
	"slices"
	"strings"

	"github.com/vulngraph/vulngraph/internal/license/prose"
	"github.com/vulngraph/vulngraph/internal/license/spdx"
)

// maxMentionWords covers "GNU Lesser General Public License version 2.1 or later".
const maxMentionWords = 11

// mentions finds the licences that a clause names, and returns its other words.
func mentions(clause prose.Passage) (spdx.Expression, prose.Passage) {
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool {
			return slices.ContainsFunc(clause.Words, func(w prose.Word) bool { return w.Token == prose.TokenOf(word) })
		})
	}
	// MIT and Mozilla also hold copyrights.
	aboutLicense := has("license", "licensed", "licenses", "under") || !has("copyright")
	named, rest := spdx.Expression{Operator: spdx.And}, clause
	rest.Words = nil
	choice := false
	for i := 0; i < len(clause.Words); i++ {
		if term, length := mentionAt(clause, i, aboutLicense); length > 0 {
			if !slices.ContainsFunc(named.Operands, func(e spdx.Expression) bool { return e.Term.ID == term.ID }) {
				named.Operands = append(named.Operands, spdx.Expression{Term: term})
			}
			i += length - 1
			continue
		}
		rest.Words = append(rest.Words, clause.Words[i])
		choice = choice || len(named.Operands) > 0 && clause.Words[i].Token == prose.TokenOf("or")
	}
	if choice && !has("and") {
		named.Operator = spdx.Or
	}
	return named, rest
}

func mentionAt(clause prose.Passage, at int, aboutLicense bool) (spdx.Term, int) {
	first := strings.TrimSuffix(strings.TrimRight(strings.ToLower(clause.Spelling(at)), "0123456789"), "v")
	switch first {
	case "gnu", "gpl", "lgpl", "agpl", "affero", "lesser", "general", "mpl", "epl", "cddl", "eupl", "sspl", "busl", "osl", "gfdl", "polyform", "cc":
	case "mit", "isc", "bsd", "apache", "mozilla", "eclipse", "creative", "commons", "unlicense", "zlib", "boost", "artistic", "elastic", "business", "blueoak":
		if !aboutLicense {
			return spdx.Term{}, 0
		}
	default:
		return spdx.Term{}, 0
	}
	for end := min(at+maxMentionWords, len(clause.Words)); end > at; end-- {
		if term, ok := spdx.Lookup(strings.Join(strings.Fields(strings.TrimRight(clause.Slice(at, end).String(), `.)"`)), " ")); ok {
			return term, end - at
		}
	}
	return spdx.Term{}, 0
}
