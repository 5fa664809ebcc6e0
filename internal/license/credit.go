package license

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vulngraph/vulngraph/internal/license/prose"
)

const (
	// plainWords mean nothing by themselves in a title or credit.
	plainWords = prose.Glue | prose.Holder | prose.Company | prose.Heading | prose.Abbreviation
	loaded     = prose.Binding | prose.Sensitive

	maxNameWords  = 14
	maxTitleNames = 4
	// maxParticle is the length of "van" and "der".
	maxParticle = 3
	// maxUnspacedName bounds a name in a script that has no spaces or capitals.
	maxUnspacedName = 20
)

func isCopyrightLine(line prose.Passage) bool {
	for i, word := range line.Words[:min(len(line.Words), 4)] {
		if word.Token == prose.TokenOf("copyright") || word.Token == prose.TokenOf("c") && i+1 < len(line.Words) && line.Label(i+1) {
			return true
		}
	}
	return false
}

// isCredit accepts the names of owners, but no condition among them. One loaded
// word may be part of a name, as in "Engineers Without Borders".
func (r *textReader) isCredit(line prose.Passage) bool {
	small, english, suspect := 0, 0, 0
	for i, word := range line.Words {
		switch {
		case isUnspacedSentence(line.Spelling(i)):
			return false
		case word.Is(loaded) && !word.Is(prose.Company) && !inCompanyName(line, i):
			if suspect++; suspect > 1 || !couldBeName(line, i) {
				return false
			}
		case word.Is(prose.Right) && !word.Is(prose.Heading) && !inCompanyName(line, i) && !line.Compounded(i) && (!line.Capitalised(i) || line.Shouts()):
			return false
		case word.Is(plainWords) || line.Label(i):
		case line.Capitalised(i) && r.known.Common(word):
			english++
		case line.Capitalised(i):
		case r.known.Common(word) && !line.Compounded(i):
			small += 2
		default:
			small++
		}
	}
	const maxSmall, maxSmallBesideLimit, maxEnglish = 8, 3, 8
	return small <= maxSmall && english <= maxEnglish && (small <= maxSmallBesideLimit || !slices.ContainsFunc(line.Mentions(), isLimit))
}

// couldBeName judges a loaded word in a credit.
func couldBeName(line prose.Passage, at int) bool {
	word := line.Slice(at, at+1)
	if slices.ContainsFunc(word.Mentions(), func(m prose.Mention) bool {
		return isTelling(m) || m.Topic == prose.Secrecy || m.Topic == prose.Ownership
	}) {
		return false
	}
	next := at + 1
	named := next < len(line.Words) && !line.Words[next].Is(prose.Glue|prose.Heading)
	if next < len(line.Words) && !line.Words[next].Is(prose.Glue|loaded) && line.Slice(at, next+1).Compounded(0) {
		return true
	}
	if next == len(line.Words) && strings.EqualFold(word.String(), "no.") {
		return true // a number follows
	}
	needsName := word.Has(prose.Binding) || word.Words[0].Token == prose.TokenOf("no")
	return line.Capitalised(at) && (!needsName || named && line.Capitalised(next) && !line.Shouts())
}

func inCompanyName(line prose.Passage, at int) bool {
	for i := at + 1; line.Capitalised(at) && i < min(at+5, len(line.Words)) && line.Capitalised(i); i++ {
		if line.Words[i].Is(prose.Company) {
			return true
		}
	}
	return false
}

// continuesCredit accepts a line below a copyright line that only lists more owners.
func (r *textReader) continuesCredit(line prose.Passage) bool {
	small := 0
	for i, word := range line.Words {
		switch {
		case word.Token == prose.TokenOf("is"), word.Token == prose.TokenOf("are"):
			return false
		case word.Is(plainWords) || line.Label(i) || inCompanyName(line, i) && !line.Shouts():
		case word.Is(loaded), line.Shouts(), !line.Capitalised(i) && len(line.Spelling(i)) > maxParticle && r.known.Common(word):
			return false
		case !line.Capitalised(i):
			small++
		}
	}
	return 3*small <= len(line.Words) && r.isCredit(line) && !slices.ContainsFunc(line.Mentions(), isLimit)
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
	names, english := 0, 0
	for i, word := range line.Words {
		switch {
		case word.Is(loaded) && !word.Is(prose.Company) || isUnspacedSentence(line.Spelling(i)):
			return false
		case word.Is(plainWords) || line.Label(i):
		case line.Compounded(i) || line.Capitalised(i) && i > 0 && !line.Shouts() || strings.ContainsAny(line.Spelling(i), "0123456789"):
			names++
		case r.known.Common(word) || i > 0 && !line.Capitalised(i):
			english++
		default:
			names++
		}
	}
	if slices.ContainsFunc(line.Mentions(), func(m prose.Mention) bool { return m.Topic == prose.Ownership || m.Topic == prose.SameLicense }) {
		return false
	}
	if names+english == 0 {
		return true
	}
	heading := line.Has(prose.Company) || slices.ContainsFunc(line.Words, func(w prose.Word) bool {
		return w.Token == prose.TokenOf("license") || w.Token == prose.TokenOf("licensed")
	})
	if strings.HasSuffix(line.String(), ".") && (english > 0 && !heading || !line.Has(prose.Heading|prose.Company)) {
		return false // a sentence
	}
	return named && names+3*english <= maxTitleNames && (english == 0 || heading || len(line.Words) <= 2)
}
