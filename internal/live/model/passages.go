package model

import (
	"strings"
	"unicode/utf8"
)

// maxPassageBytes fits the 512 tokens that small embedding models take.
const maxPassageBytes = 600

// split cuts a text into passages of at most limit bytes, at the end of a
// sentence or else of a word where it can. White space becomes single spaces.
func split(text string, limit int) []string {
	rest := strings.Join(strings.Fields(strings.ToValidUTF8(text, "\uFFFD")), " ")
	var passages []string
	for len(rest) > limit {
		end := strings.LastIndex(rest[:limit], ". ") + 1
		if end < limit/4 {
			end = strings.LastIndexByte(rest[:limit], ' ')
		}
		if end < limit/4 {
			for end = limit; !utf8.RuneStart(rest[end]); end-- {
			}
		}
		passages = append(passages, rest[:end])
		rest = strings.TrimPrefix(rest[end:], " ")
	}
	return append(passages, rest)
}

// pack joins passages into parts of at most MaxPartBytes.
func pack(passages []string) []string {
	var parts []string
	start, size := 0, 0
	for i, passage := range passages {
		if size+len(passage) > MaxPartBytes {
			parts = append(parts, strings.Join(passages[start:i], " "))
			start, size = i, 0
		}
		size += len(passage) + 1
	}
	return append(parts, strings.Join(passages[start:], " "))
}
