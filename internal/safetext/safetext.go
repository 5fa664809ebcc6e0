// Package safetext makes untrusted text safe to show in a terminal or a prompt:
// no control or invisible characters, and a bounded length.
package safetext

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const ellipsis = "…"

// Line returns text as one line of at most limit characters. Runs of white
// space become one space, and a cut is marked with an ellipsis.
func Line(text string, limit int) string {
	if len(text) <= limit && isPlainLine(text) {
		return text
	}
	var out strings.Builder
	out.Grow(min(len(text), limit+len(ellipsis)))
	count, pendingSpace := 0, false
	for _, r := range text {
		switch {
		case unicode.IsSpace(r):
			pendingSpace = count > 0
		case !isHidden(r):
			if pendingSpace {
				out.WriteByte(' ')
				count, pendingSpace = count+1, false
			}
			out.WriteRune(r)
			count++
		}
		if count > limit {
			break
		}
	}
	return Cut(out.String(), limit)
}

// Block is like Line but keeps line breaks and indentation.
func Block(text string, limit int) string {
	return Cut(strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case r >= ' ' && r < 0x7f, r == '\n', r == '\t':
			return r
		case isHidden(r):
			return -1
		default:
			return r
		}
	}, text)), limit)
}

// Cut shortens text to at most limit characters, the last of them an ellipsis.
func Cut(text string, limit int) string {
	if len(text) <= limit || utf8.RuneCountInString(text) <= limit {
		return text
	}
	count := 0
	for offset := range text {
		if count == limit-1 {
			return text[:offset] + ellipsis
		}
		count++
	}
	return ""
}

func isPlainLine(text string) bool {
	for i := range len(text) {
		c := text[i]
		if c < ' ' || c >= 0x7f || c == ' ' && (i == 0 || i == len(text)-1 || text[i-1] == ' ') {
			return false
		}
	}
	return true
}

// isHidden covers escape codes, and the format characters (bidirectional
// overrides, tags, zero-width marks) that can hide text from a reader.
func isHidden(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp)
}
