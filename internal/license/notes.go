package license

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/vulngraph/vulngraph/internal/license/prose"
)

// notePhrases are what projects write around a licence to say where the code
// came from and which files it covers. None sets a condition.
const notePhrases = `is a fork of, is registered trademark of, is a registered trademark of,
	 forked from, is a derivative work, extended and distributed, includes software developed, sponsored in part by,
	consists of voluntary contributions made by many individuals, for exact contribution history, revision history,
	originating from, product also includes, product also include, product includes, product contains,
	licensed for use as follows, you may use this software under, license applies to all parts of, license applies to parts of,
	except as documented below, except as noted below, except where otherwise noted, unless otherwise noted, the remainder of,
	that are not externally maintained libraries, externally maintained libraries used by, have their own licenses, files located in, directories,
	we recommend you read them as their terms may differ, all packages under, according to the terms in their respective,
	related rights for sample code are waived via, sample code is defined as all source code displayed within the prose`

// maxNoteNames is the most words of a note that are names.
const maxNoteNames = 10

var notes = sync.OnceValue(func() [][]prose.Word {
	var phrases [][]prose.Word
	for phrase := range strings.SplitSeq(notePhrases, ",") {
		phrases = append(phrases, prose.Split(phrase).Words)
	}
	return phrases
})

// isNote accepts a clause made of those phrases, plain words and names.
func (r *textReader) isNote(clause prose.Passage) bool {
	phrases, names := 0, 0
	for i := 0; i < len(clause.Words); i++ {
		rest, word := clause.Words[i:], clause.Words[i]
		at := slices.IndexFunc(notes(), func(phrase []prose.Word) bool {
			return len(phrase) <= len(rest) && slices.EqualFunc(phrase, rest[:len(phrase)], func(a, b prose.Word) bool { return a.Token == b.Token })
		})
		switch {
		case at >= 0:
			phrases++
			i += len(notes()[at]) - 1
		case word.Is(loaded) && !word.Is(prose.Company), isUnspacedSentence(clause.Spelling(i)):
			return false
		case word.Is(plainWords) || clause.Label(i):
		case r.known.Common(word) && !clause.Capitalised(i) && !clause.Compounded(i):
			names += maxNoteNames / 2
		default:
			names++
		}
	}
	return phrases > 0 && names <= maxNoteNames
}

// isFileList accepts a line such as "Files: gzip/* zip.go".
func isFileList(line prose.Passage) bool {
	fields := strings.Fields(line.String())
	headed := strings.EqualFold(fields[0], "files:")
	if headed {
		fields = fields[1:]
	}
	return !line.Has(prose.Binding) && !slices.ContainsFunc(fields, func(field string) bool {
		extension := path.Ext(strings.TrimRight(field, ".,"))
		return (len(extension) < 2 || len(extension) > 5) && (!headed || len(fields) > 1 && !strings.Contains(field, "/"))
	})
}
