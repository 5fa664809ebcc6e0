package license

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/vulngraph/vulngraph/internal/license/prose"
)

// The forms are a closed grammar of what projects write around a licence. Each
// is a whole statement that sets no condition, and a clause is set aside only
// if forms cover all of it: harmless words in another order are not harmless.
//
// In a form, a word in small letters stands for itself, and these for more:
//
//	LICENCE  the name of a known licence
//	CREDIT   a copyright notice that opens its line; LATECREDIT one that does not
//	BYLINE   "Author:" and the like
//	NUMBER   a number or list label
//	PROPER   a word written as a name is; COINED one that is not plain English
const (
	properName = `(the)? PROPER ((and|of|the)? PROPER){0,5}`
	workName   = `(` + properName + `|COINED)`
	people     = properName + `(url)? (and ` + properName + ` (url)?)? (and (other|its)? (contributors|others))?`
	work       = `(software|project|code|source code|library|package|module|product|program|work|repository|distribution|files|file|crate)`
	subject    = `((portions|parts|all|the remainder|the rest) of)? ((this|these|the)? (PROPER|COINED)? ` + work + `|` + workName + `|this|it|portions|parts)`
	subjectIs  = `(` + subject + ` (is|are|was|were|has been|have been))?`
	place      = `(url|(the)? (file)? (license|copying|notice|authors|contributors|readme) (md|txt|rst)? (file)?)`

	namedLicence = `(the|a|an)? (new|modified|simplified|revised)? (NUMBER clause)? LICENCE (x11|style|like)? (software|open source)? (license|licenses)?`
	licence      = `(` + namedLicence + ` (version NUMBER+)? (LICENCE|url)? (above|below)?|the (following|above) (license|licenses|terms)|` +
		`the (license|terms) (above|below)|the blue oak model license) (as follows)?`

	headings = namedLicence + ` ((and|or) LICENCE)?|(the)? (software|open source|third party|bundled)? (license|licenses|licensing|copying|copyright|notice|notices)` +
		` (information|text|agreement|md|txt)?|(end of)? terms and conditions|spdx license identifier|(version|v)? NUMBER|url|note|appendix|p|br|pre|` +
		`CREDIT|inc|ltd|llc|all rights reserved`
	references = subjectIs + ` (free software|(extended|modified)? and)? (also|dual)? (licensed|released|distributed|(made)? available|covered|provided)` +
		` (under|by) (the terms (and conditions)? of)? (either|both)? (of)? ` + licence + ` ((and|or) ` + licence + `)? (at your (option|choice))?|` +
		`(for (more)? (details|information))? see (also)? ` + place + ` (for (more|full)? (details|information))?|` +
		`(a copy|the (full)? text) of (the license|` + namedLicence + `) (can be found|is available|is included) ((at|in) ` + place + `|below)|` +
		subject + ` is licensed for use as follows|you may use this software under (either of)? ` + licence
	origins = subjectIs + ` (originally)? (((a derivative work)? based on|(derived|adapted|ported|forked) from|a fork of) ` + workName + ` (url)? (by ` + people + `)?|` +
		`(written|created|maintained|developed|sponsored in part) by ` + people + `)|BYLINE ` + people + `|` +
		`(` + subjectIs + `|portions|parts|(original|modified) (work|code)|PROPER port|port to PROPER|` + workName + `) LATECREDIT|` +
		workName + ` is (a)? (registered)? trademark of ` + properName + `|` +
		`this product (also)? (includes|contains) software developed (by|at) ` + people + `|` +
		`this software consists of voluntary contributions made by many individuals|` +
		`for exact contribution history see the revision history (available at url)?`
	scopes = `except (as|where) (otherwise)? (documented|noted) (below)?|unless otherwise noted|` +
		`(this|the following|the above) license applies to (all)? parts of ` + subject +
		` (originating from (the)? url (repository)?|that are not externally maintained libraries|except as documented below)|` +
		`the externally maintained libraries used by ` + workName + ` are|` +
		`files located in the ` + workName + ` (and vendor)? directories are externally maintained libraries used by this software which have their own licenses|` +
		`we recommend you read them as their terms may differ from the terms above|` +
		`all packages under (PROPER|COINED) are licensed according to the terms in their respective license (or license md)? files|` +
		`copyright and related rights for sample code are waived via LICENCE|` +
		`sample code is defined as all source code displayed within the prose of the documentation`
)

var (
	// commonForms is all that most files need, and is far cheaper to compile.
	commonForms = sync.OnceValue(func() *regexp.Regexp { return compileForms(headings) })
	allForms    = sync.OnceValue(func() *regexp.Regexp { return compileForms(headings, references, origins, scopes) })
)

// compileForms makes a pattern for what spell writes.
func compileForms(forms ...string) *regexp.Regexp {
	pattern := regexp.MustCompile(`[A-Za-z][A-Za-z0-9]*| `).ReplaceAllStringFunc(strings.Join(forms, "|"), func(word string) string {
		switch word {
		case " ":
			return ""
		case "PROPER":
			return `([^ ]+:P )`
		case "COINED":
			return `([^ ]+:C )`
		default:
			return `(` + word + `:. )`
		}
	})
	return regexp.MustCompile(`^(?:` + strings.ReplaceAll(pattern, "(", "(?:") + `)*$`)
}

// fitsForms reports whether the forms cover a clause. The head of a file, above
// its first licence, may also name the project.
func (r *textReader) fitsForms(clause prose.Passage, head bool) bool {
	var spelled strings.Builder
	var credits creditReader
	_, naming := mentions(clause)
	end := 0
	for _, line := range clause.Lines() {
		start := end
		end += len(line.Words)
		from, to := credits.read(r, line)
		if from == to && (isFileList(line) || head && r.isProjectLine(line, naming[start:end])) {
			continue
		}
		for i := start; i < end; i++ {
			switch inCredit := start+from <= i && i < start+to; {
			case inCredit && i == start:
				spelled.WriteString("CREDIT:- ")
			case inCredit && i == start+from:
				spelled.WriteString("LATECREDIT:- ")
			case inCredit, naming[i] && i > 0 && naming[i-1]:
			case naming[i]:
				spelled.WriteString("LICENCE:- ")
			default:
				spelled.WriteString(r.spell(line, i-start, i > 0 && i == start && endsInName(clause.Slice(0, i))))
			}
		}
	}
	return commonForms().MatchString(spelled.String()) || allForms().MatchString(spelled.String())
}

// endsInName is true where the next line must not be taken for more of the same name.
func endsInName(before prose.Passage) bool {
	last := len(before.Words) - 1
	return !before.Words[last].Is(prose.Glue|prose.Heading) && !strings.Contains(before.Gap(last+1), ",")
}

// spell writes a word for the forms, and after it P if it is PROPER or C if it is COINED.
func (r *textReader) spell(line prose.Passage, at int, nameless bool) string {
	word, text := line.Words[at], strings.Replace(strings.ToLower(line.Spelling(at)), "licenc", "licens", 1)
	switch {
	case word.Token == prose.TokenOf("url"):
		return "url:- "
	case word.Is(prose.Holder) && at == 0 && strings.HasPrefix(line.Gap(1), ":"):
		return "BYLINE:- "
	case text != "a" && text != "v" && text != "p" && line.Label(at):
		return "NUMBER:P "
	case nameless, word.Is(loaded) && !word.Is(prose.Company), isUnspacedSentence(text), line.Slice(at, at+1).Cues() == "n":
		return text + ":- "
	case line.Compounded(at), word.Is(prose.Company), line.Capitalised(at) && !line.Shouts() && !word.Is(prose.Glue):
		return text + ":P "
	case r.isCoined(line, at):
		return text + ":C "
	default:
		return text + ":- "
	}
}

// isCoined is true of a word that licences do not commonly use.
func (r *textReader) isCoined(line prose.Passage, at int) bool {
	return !r.known.Common(line.Words[at]) && !line.Words[at].Is(loaded) && !isUnspacedSentence(line.Spelling(at))
}

// isProjectLine accepts a project's name, perhaps with a version or "License"
// after it. Its owner's name must have the same words, or else it must be one
// identifier such as "go-toml" or "libFoo2": a mere rare word could be "Donationware".
func (r *textReader) isProjectLine(line prose.Passage, naming []bool) bool {
	if line.Has(loaded) || slices.Contains(naming, true) || isUnspacedSentence(line.String()) {
		return false
	}
	if last := len(line.Words) - 1; last > 0 && line.Words[last].Token == prose.TokenOf("license") {
		line = line.Slice(0, last)
	}
	if r.repeatsOwner(line) {
		return true
	}
	name, version, _ := strings.Cut(line.String(), " ")
	coined := false
	for i := range line.Words {
		coined = coined || r.isCoined(line, i)
	}
	marked := version != "" || strings.ContainsAny(name, "-_/.0123456789") || name[1:] != strings.ToLower(name[1:]) && !line.Shouts()
	return coined && marked && strings.Trim(version, "v0123456789.") == "" && !strings.HasSuffix(line.String(), ".")
}

// isFileList accepts a line such as "Files: gzip/* zip.go".
func isFileList(line prose.Passage) bool {
	fields := strings.Fields(line.String())
	headed := strings.EqualFold(fields[0], "files:")
	if headed {
		fields = fields[1:]
	}
	for _, field := range fields {
		extension := path.Ext(strings.TrimRight(field, ".,"))
		if (len(extension) < 2 || len(extension) > 5) && (!headed || len(fields) > 1 && !strings.Contains(field, "/")) {
			return false
		}
	}
	return !line.Has(prose.Binding)
}
