package license

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vulngraph/vulngraph/internal/license/prose"
)

// A credit is a copyright mark, perhaps dates, and the names of owners. Anything
// else on its line has to be one of the forms.

const (
	// plainWords mean nothing by themselves in a name.
	plainWords = prose.Glue | prose.Holder | prose.Company | prose.Heading | prose.Abbreviation
	loaded     = prose.Binding | prose.Sensitive

	maxNameWords = 14
	// maxAbbreviation is the length of "Sta" and "Mfg".
	maxAbbreviation = 3
	// maxEnglishName is the most plain English words in one name, as in "the people who made this thing".
	maxEnglishName = 6
	// maxLaterEnglish is the same for a name that nothing shows to be one.
	maxLaterEnglish = 3
	// maxUnspacedName bounds a name in a script that has no spaces or capitals.
	maxUnspacedName = 20
	// maxHeadWords is how far into a file its owner is looked for.
	maxHeadWords = 100
)

// creditReader finds the credits in the lines of one clause.
type creditReader struct {
	// credited is set below a credit, open if that broke off amid its owners,
	// and listing if it left them all to the lines below.
	credited, open, listing bool
}

// read returns the words of the next line that are a credit, if any.
func (c *creditReader) read(r *textReader, line prose.Passage) (from, to int) {
	from, start, dated := copyrightMark(line)
	to = ownersEnd(line, start)
	owners := line.Slice(start, to)
	var ok bool
	if start > 0 {
		ok = r.areOwners(owners, dated) && (dated || !opensPhrase(owners))
		c.listing = start == to
	} else {
		ok = (c.credited && (c.open || c.listing || showsOwner(owners)) || r.breaksOff(line)) && r.areOwners(owners, false)
	}
	if c.credited = ok && to > 0; !c.credited {
		return 0, 0
	}
	last := len(line.Words) - 1
	c.open = strings.ContainsAny(line.Gap(last+1), ",&") || line.Words[last].Is(prose.Joining)
	return from, to
}

// copyrightMark finds "Copyright (c) 2020-2024" in a line. It is dated if it has
// more than the bare word, which may also be the subject of a sentence.
func copyrightMark(line prose.Passage) (from, to int, dated bool) {
	isSign := func(i int) bool {
		return line.Spelling(i) == "©" || line.Words[i].Token == prose.TokenOf("c") && strings.HasSuffix(line.Gap(i), "(")
	}
	for from < len(line.Words) && line.Words[from].Token != prose.TokenOf("copyright") && !isSign(from) {
		from++
	}
	for to = from; to < len(line.Words); to++ {
		if isSign(to) || strings.TrimRight(line.Spelling(to), "x") != "" && strings.Trim(line.Spelling(to), "0123456789x") == "" {
			dated = true
		} else if line.Words[to].Token != prose.TokenOf("copyright") && line.Words[to].Token != prose.TokenOf("present") {
			break
		}
	}
	if from == to {
		return 0, 0, false
	}
	return from, to, dated
}

// ownersEnd finds where one of the forms takes over from the owners.
func ownersEnd(line prose.Passage, start int) int {
	for i := start; i < len(line.Words); i++ {
		switch strings.ToLower(line.Spelling(i)) {
		case "licensed", "released", "distributed", "see":
			if i > start && line.Gap(i) != " " {
				return i
			}
		case "all":
			if i+1 == len(line.Words) || line.Words[i+1].Token == prose.TokenOf("rights") {
				return i
			}
		}
	}
	return len(line.Words)
}

// breaksOff is true of the rest of a name that a stop cut from its credit, as in "Sta. Cruz", "CA., USA" and "Wow! Labs".
func (r *textReader) breaksOff(line prose.Passage) bool {
	at, _ := slices.BinarySearchFunc(r.whole.Words, line.Words[0].Start, func(w prose.Word, start int32) int { return int(w.Start - start) })
	if at == 0 || line.Words[0].OpensLine {
		return false
	}
	abbreviated := len(r.whole.Spelling(at-1)) <= maxAbbreviation && r.whole.Capitalised(at-1) && r.isCoined(line, 0)
	if !abbreviated && !strings.ContainsAny(line.Gap(0), ",!") {
		return false
	}
	lines := r.whole.Slice(max(at-maxNameWords, 0), at).Lines()
	_, _, dated := copyrightMark(lines[len(lines)-1])
	return dated
}

// opensPhrase is true of "in any fork" and "for Acme", which no list of owners starts with.
func opensPhrase(words prose.Passage) bool {
	return len(words.Words) > 0 && words.Words[0].Is(prose.Joining) && !words.Words[0].Is(prose.Glue)
}

// showsOwner is true of a line with a year, an address, or a word such as "Inc" or "contributors" at its end.
func showsOwner(line prose.Passage) bool {
	if len(line.Words) == 0 || opensPhrase(line) || line.Words[0].Is(prose.Heading) || slices.ContainsFunc(line.Mentions(), isLimit) {
		return false
	}
	last := line.Words[len(line.Words)-1]
	return last.Token == prose.TokenOf("url") || last.Is(prose.Company) || len(line.Spelling(0)) == len("2024") && line.Label(0)
}

// areOwners accepts a list of names. Straight after a date nothing but a name
// can stand, so there it may be any few words that state no limit.
func (r *textReader) areOwners(owners prose.Passage, dated bool) bool {
	start := 0
	for end := 1; end <= len(owners.Words); end++ {
		if end < len(owners.Words) && !strings.ContainsAny(owners.Gap(end), ",;:()[]<>–—|") && owners.Gap(end) != " - " && owners.Gap(end) != ". " {
			continue
		}
		if name := owners.Slice(start, end); !r.isSpelledAddress(name) && !r.isName(name, dated && start == 0) {
			return false
		}
		start = end
	}
	return true
}

// isSpelledAddress knows "<ana example org>" and "(ana at example.org)".
func (r *textReader) isSpelledAddress(name prose.Passage) bool {
	const maxWords = 7
	fields := strings.Fields(strings.ToLower(name.String()))
	if len(name.Words) > maxWords || name.Has(loaded) || opensPhrase(name) {
		return false
	}
	dotted := slices.Contains(fields, "dot") || strings.Contains(strings.TrimRight(fields[len(fields)-1], ".)"), ".")
	return slices.Contains(fields, "at") && dotted || strings.HasSuffix(name.Gap(0), "<") && r.isCoined(name, 0)
}

// isName accepts proper words and what joins them.
func (r *textReader) isName(name prose.Passage, certain bool) bool {
	company := name.Has(prose.Company)
	var proper, english, small, suspect int
	for i, word := range name.Words {
		capital := name.Capitalised(i)
		switch {
		case isUnspacedSentence(name.Spelling(i)):
			return false
		case word.Is(prose.Company|prose.Abbreviation|prose.Holder) || name.Label(i) || word.Token == prose.TokenOf("url"):
		case word.Is(loaded | prose.Right):
			if inCompanyName(name, i) && (certain || !name.Shouts()) {
				continue
			}
			if suspect++; suspect > 1 || !couldBeName(name, i, certain) {
				return false
			}
		case word.Is(prose.Joining):
			// "For Acme staff" says who may use the work, where "Centre for Examples" is a name.
			if word.Token == prose.TokenOf("for") && (i == 0 || i+1 < len(name.Words) && !name.Capitalised(i+1) && !name.Words[i+1].Is(prose.Joining)) {
				return false
			}
		case r.isCoined(name, i) && capital, name.Compounded(i), strings.HasSuffix(name.Gap(i+1), "+"):
			proper++
		case capital && !name.Shouts():
			proper++
			english++
		case capital:
			english++
		case !certain && word.Is(prose.Heading):
			return false // "to", "under" and the like start a statement
		default:
			small++
		}
	}
	switch {
	case certain && proper == 0:
		return english+small <= maxEnglishName && (small == 0 || !slices.ContainsFunc(name.Mentions(), isLimit))
	case !certain && english > 1 && name.Shouts():
		return false // capitals do not tell a name from a sentence
	case certain, company:
		// One more small word may describe the owner, as in "Widget core team".
		return english <= maxEnglishName && (small <= 1 || small == 2 && company && !slices.ContainsFunc(name.Mentions(), isLimit))
	default:
		// A handle is one word.
		return english <= maxLaterEnglish && (small == 0 || len(name.Words) == 1 && r.isCoined(name, 0)) && !slices.ContainsFunc(name.Mentions(), isLimit)
	}
}

// couldBeName judges a loaded word, as in "Engineers Without Borders" or "use-widget".
func couldBeName(name prose.Passage, at int, certain bool) bool {
	word, next := name.Slice(at, at+1), at+1
	switch {
	case slices.ContainsFunc(word.Mentions(), func(m prose.Mention) bool {
		return isTelling(m) || m.Topic == prose.Secrecy || m.Topic == prose.Ownership
	}):
		return false
	case next == len(name.Words) && strings.EqualFold(word.String(), "no."):
		return true // a number follows
	case next < len(name.Words) && !name.Words[next].Is(prose.Glue|loaded) && name.Slice(at, next+1).Compounded(0):
		return true
	case word.Has(prose.Binding|prose.Right) || word.Words[0].Token == prose.TokenOf("no"):
		return certain && at <= 1 && next < len(name.Words) && name.Capitalised(at) && name.Capitalised(next) && !name.Shouts()
	default:
		return name.Capitalised(at) && (certain || next < len(name.Words) && !name.Shouts())
	}
}

func inCompanyName(line prose.Passage, at int) bool {
	for i := at + 1; line.Capitalised(at) && i < min(at+5, len(line.Words)) && line.Capitalised(i); i++ {
		if line.Words[i].Is(prose.Company) {
			return true
		}
	}
	return false
}

// repeatsOwner reports whether a line's words are all in a copyright line at the head of the text.
func (r *textReader) repeatsOwner(line prose.Passage) bool {
	// "For Widget software" names the work, where "For Widget" could name its only user.
	if last := len(line.Words) - 1; line.Words[0].Token == prose.TokenOf("for") && line.Words[last].Token == prose.TokenOf("software") {
		line = line.Slice(1, last+1)
	}
	return slices.ContainsFunc(r.whole.Slice(0, min(len(r.whole.Words), maxHeadWords)).Lines(), func(other prose.Passage) bool {
		_, start, dated := copyrightMark(other)
		owners := other.Words[start:ownersEnd(other, start)]
		return dated && other.Words[0].Start > line.Words[0].Start && !slices.ContainsFunc(line.Words, func(word prose.Word) bool {
			return !word.Is(prose.Glue) && !slices.ContainsFunc(owners, func(w prose.Word) bool { return w.Token == word.Token })
		})
	})
}

func isUnspacedSentence(word string) bool {
	if !strings.ContainsFunc(word, func(r rune) bool { return unicode.Is(unicode.Lo, r) }) {
		return false
	}
	prohibitions := []string{"禁", "不得", "不可", "仅", "僅", "商用", "非商", "のみ", "금지"}
	return utf8.RuneCountInString(word) > maxUnspacedName || slices.ContainsFunc(prohibitions, func(p string) bool { return strings.Contains(word, p) })
}
