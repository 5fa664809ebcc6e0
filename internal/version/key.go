package version

import "strings"

// key is a version under construction, encoded so that bytewise order is
// version order. A tag byte before each part ranks the kinds of part.
type key []byte

// number appends digits of any size: the longer number is the greater.
func (k key) number(tag byte, digits string) key {
	for digits != "" && digits[0] == '0' {
		digits = digits[1:]
	}
	return append(append(k, tag, byte(len(digits))), digits...)
}

// word appends text that sorts bytewise, a prefix first.
func (k key) word(tag byte, text string) key {
	return append(append(append(k, tag), text...), 0)
}

// foldedWord is word without regard to letter case.
func (k key) foldedWord(tag byte, text string) key {
	k = append(k, tag)
	for i := range len(text) {
		k = append(k, lower(text[i]))
	}
	return append(k, 0)
}

// release appends dotted numbers, of which trailing zeros do not count.
func (k key) release(dotted string) key {
	significant := len(k)
	for dotted != "" {
		var digits string
		digits, dotted, _ = strings.Cut(dotted, ".")
		if k = k.number(1, digits); !isZero(digits) {
			significant = len(k)
		}
	}
	return append(k[:significant], 0)
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= lower(c) && lower(c) <= 'z' }

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}

func isZero(digits string) bool { return strings.TrimLeft(digits, "0") == "" }

func isNumber(text string) bool {
	digits, rest := cutDigits(text)
	return digits != "" && rest == ""
}

func cutDigits(text string) (digits, rest string) {
	i := 0
	for i < len(text) && isDigit(text[i]) {
		i++
	}
	return text[:i], text[i:]
}

func cutLetters(text string) (letters, rest string) {
	i := 0
	for i < len(text) && isLetter(text[i]) {
		i++
	}
	return text[:i], text[i:]
}

// cutRelease splits off the leading dotted numbers: "1.2" of "1.2.rc1".
func cutRelease(text string) (release, rest string) {
	i := 0
	for i < len(text) && (isDigit(text[i]) || text[i] == '.' && i > 0 && i+1 < len(text) && isDigit(text[i+1])) {
		i++
	}
	return text[:i], text[i:]
}

// trimV drops the v of v1.2.3.
func trimV(text string) string {
	if len(text) > 1 && lower(text[0]) == 'v' && isDigit(text[1]) {
		return text[1:]
	}
	return text
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}
