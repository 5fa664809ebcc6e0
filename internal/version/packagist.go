package version

import "strings"

// Tags of a Packagist key, in order.
const (
	composerDev byte = iota
	composerAlpha
	composerBeta
	composerCandidate
	composerEnd
	composerNumber
	composerPatch
)

// packagistKey orders as PHP's version_compare does, on which Composer and the
// advisories rely. Branches (dev-main, 2.x-dev) have no place in that order.
func packagistKey(k key, text string) (key, traits, error) {
	if hasPrefixFold(text, "dev-") || strings.HasSuffix(text, "-dev") && (isWildcard(text) || text == "9999999-dev") {
		return nil, traits{}, ErrMoving
	}
	if err := screenNumbered(text); err != nil {
		return nil, traits{}, err
	}
	if strings.ContainsAny(text, ":!") {
		return nil, traits{}, ErrSyntax
	}
	var found traits
	for text = trimV(text); text != ""; text = strings.TrimLeft(text, ".-_+") {
		var part string
		if part, text = cutDigits(text); part != "" {
			k = k.number(composerNumber, part)
			continue
		}
		part, text = cutLetters(text)
		tag := composerStability(part)
		k = append(k, tag)
		found.prerelease = found.prerelease || tag < composerEnd
	}
	return append(k, composerEnd), found, nil
}

// composerStability ranks a word. As in PHP, ALPHA and BETA in capitals rank
// with dev; but PL1 must stay after the release that it patches.
func composerStability(word string) byte {
	switch {
	case word[0] == 'a':
		return composerAlpha
	case word[0] == 'b':
		return composerBeta
	case hasPrefixFold(word, "rc"):
		return composerCandidate
	case hasPrefixFold(word, "p"):
		return composerPatch
	}
	return composerDev
}
