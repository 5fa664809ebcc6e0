package version

import "strings"

// Phases of a PEP 440 version, in order.
const (
	pypiDevOnly byte = iota
	pypiAlpha
	pypiBeta
	pypiCandidate
	pypiFinal
)

// pypiKey orders by PEP 440. What that rejects is ordered as pip did before it
// dropped such versions: below all others, by the rules of setuptools.
func pypiKey(k key, text string) (key, traits, error) {
	text = strings.ToLower(text)
	if parsed, ok := parsePEP440(text); ok {
		return parsed.appendKey(append(k, 1)), traits{prerelease: parsed.phase != pypiFinal || parsed.hasDev}, nil
	}
	switch {
	case isWildcard(text):
		return nil, traits{}, ErrRange
	case isCommit(text):
		return nil, traits{}, ErrCommit
	case strings.Contains(text, ":") && !isDigit(text[0]):
		return nil, traits{}, ErrSyntax
	}
	return legacyPyPIKey(append(k, 0), text), traits{legacy: true}, nil
}

type pep440 struct {
	epoch, release, pre, post, dev, local string
	phase                                 byte
	hasPost, hasDev                       bool
}

func parsePEP440(text string) (v pep440, ok bool) {
	rest, local, hasLocal := strings.Cut(trimV(text), "+")
	if epoch, after, found := strings.Cut(rest, "!"); found && isNumber(epoch) {
		v.epoch, rest = epoch, after
	}
	v.release, rest = cutRelease(rest)
	if v.pre, rest, ok = cutSegment(rest, "alpha", "a"); ok {
		v.phase = pypiAlpha
	} else if v.pre, rest, ok = cutSegment(rest, "beta", "b"); ok {
		v.phase = pypiBeta
	} else if v.pre, rest, ok = cutSegment(rest, "preview", "pre", "rc", "c"); ok {
		v.phase = pypiCandidate
	} else {
		v.phase = pypiFinal
	}
	if len(rest) > 1 && rest[0] == '-' && isDigit(rest[1]) {
		v.post, rest = cutDigits(rest[1:])
		v.hasPost = true
	} else {
		v.post, rest, v.hasPost = cutSegment(rest, "post", "rev", "r")
	}
	v.dev, rest, v.hasDev = cutSegment(rest, "dev")
	if v.hasDev && !v.hasPost && v.phase == pypiFinal {
		v.phase = pypiDevOnly
	}
	if hasLocal {
		v.local = strings.ReplaceAll(strings.ReplaceAll(local, "-", "."), "_", ".")
	}
	return v, v.release != "" && rest == "" && (!hasLocal || areIdentifiers(v.local))
}

// cutSegment splits off a segment such as ".post1", under any of its labels.
func cutSegment(text string, labels ...string) (digits, rest string, found bool) {
	for _, label := range labels {
		if after, ok := strings.CutPrefix(trimSeparator(text), label); ok {
			digits, rest = cutDigits(trimSeparator(after))
			return digits, rest, true
		}
	}
	return "", text, false
}

func trimSeparator(text string) string {
	if text != "" && (text[0] == '.' || text[0] == '-' || text[0] == '_') {
		return text[1:]
	}
	return text
}

func (v *pep440) appendKey(k key) key {
	const before, present, after = 0, 1, 2
	k = k.number(present, v.epoch).release(v.release).number(v.phase, v.pre)
	if v.hasPost {
		k = k.number(present, v.post)
	} else {
		k = append(k, before)
	}
	if v.hasDev {
		k = k.number(present, v.dev)
	} else {
		k = append(k, after)
	}
	for local := v.local; local != ""; {
		var part string
		if part, local, _ = strings.Cut(local, "."); isNumber(part) {
			k = k.number(after, part)
		} else {
			k = k.word(present, part)
		}
	}
	return k
}

func legacyPyPIKey(k key, text string) key {
	const word, number = 1, 2
	const final, hyphen = "final", "final-"
	var parts []string
	for _, part := range append(legacyPyPIParts(text), final) {
		switch part {
		case "pre", "preview", "rc":
			part = "c"
		case "dev":
			part = "@"
		case "-":
			part = hyphen
		}
		if !isNumber(part) {
			for part < final && len(parts) > 0 && parts[len(parts)-1] == hyphen {
				parts = parts[:len(parts)-1]
			}
			for len(parts) > 0 && isZero(parts[len(parts)-1]) {
				parts = parts[:len(parts)-1]
			}
		}
		parts = append(parts, part)
	}
	for _, part := range parts {
		if isNumber(part) {
			k = k.number(number, part)
		} else {
			k = k.word(word, part)
		}
	}
	return k
}

func legacyPyPIParts(text string) []string {
	var parts []string
	for text != "" {
		part, rest := text[:1], text[1:]
		if isDigit(text[0]) {
			part, rest = cutDigits(text)
		} else if isLetter(text[0]) {
			part, rest = cutLetters(text)
		}
		if text = rest; part != "." {
			parts = append(parts, part)
		}
	}
	return parts
}
