package version

import "strings"

// Tags of a RubyGems key, in order. RubyGems pads the shorter version with
// zeros, so a zero sorts before the end exactly when a word follows it.
const (
	gemWord byte = iota
	gemZeroBeforeWord
	gemEnd
	gemNumber
)

// rubygemsKey orders as Gem::Version does.
func rubygemsKey(k key, text string) (key, traits, error) {
	if err := screenNumbered(text); err != nil {
		return nil, traits{}, err
	}
	text = strings.ReplaceAll(trimV(text), "-", ".pre.")
	if !areIdentifiers(text) || strings.Contains(text, "_") {
		return nil, traits{}, ErrSyntax
	}
	var found traits
	for zeros := 0; text != ""; text = strings.TrimPrefix(text, ".") {
		var segment string
		if segment, text = cutDigits(text); segment == "" {
			// Zeros ahead of the first word do not count: 1.0.a is 1.a.
			for ; zeros > 0 && found.prerelease; zeros-- {
				k = append(k, gemZeroBeforeWord)
			}
			segment, text = cutLetters(text)
			k, zeros, found.prerelease = k.word(gemWord, segment), 0, true
		} else if isZero(segment) {
			zeros++
		} else {
			for ; zeros > 0; zeros-- {
				k = k.number(gemNumber, "0")
			}
			k = k.number(gemNumber, segment)
		}
	}
	return append(k, gemEnd), found, nil
}
