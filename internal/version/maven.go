package version

import "strings"

// Ranks of Maven's qualifiers, in order.
const (
	mavenAlpha byte = iota
	mavenBeta
	mavenMilestone
	mavenCandidate
	mavenSnapshot
	mavenRelease
	mavenServicePack
	mavenWord
)

// Tags of a Maven key, in order. A qualifier's rank follows its tag.
const (
	mavenDotQualifier byte = iota
	mavenHyphenQualifier
	mavenHyphenNumber
	mavenDotNumber
)

// mavenKey follows Maven's version order as OSV applies it, in which a
// qualifier after a dot differs from one after a hyphen.
func mavenKey(k key, text string) (key, traits, error) {
	switch {
	// Central holds versions that end in a capital X.
	case isWildcard(text) && !strings.Contains(text, ".X"):
		return nil, traits{}, ErrRange
	case isCommit(text):
		return nil, traits{}, ErrCommit
	case strings.ContainsAny(text, ":!"):
		return nil, traits{}, ErrSyntax
	}
	found := traits{legacy: !isDigit(text[0])}
	// Zeros and "final" do not count at the end or before a hyphen.
	significant := len(k)
	for separator := byte('.'); text != ""; {
		numberTag, qualifierTag := mavenDotNumber, mavenDotQualifier
		if separator == '-' {
			k, numberTag, qualifierTag = k[:significant], mavenHyphenNumber, mavenHyphenQualifier
		}
		token, rest := cutMavenToken(text)
		if token == "" || isDigit(token[0]) {
			if k = k.number(numberTag, token); !isZero(token) {
				significant = len(k)
			}
		} else {
			rank := mavenQualifier(token, rest != "" && isDigit(rest[0]))
			if k = append(k, qualifierTag); rank == mavenWord {
				k = k.foldedWord(rank, token)
			} else {
				k = append(k, rank)
			}
			if rank != mavenRelease {
				significant = len(k)
			}
			found.prerelease = found.prerelease || rank < mavenRelease || rank == mavenWord && isEarlyAccess(token)
		}
		if separator, text = '-', rest; rest != "" && (rest[0] == '.' || rest[0] == '-') {
			separator, text = rest[0], rest[1:]
		}
	}
	return k[:significant], found, nil
}

// compareMaven compares bytewise, unless one version continues the other. That
// exception costs Maven's order its transitivity in one corner, which is kept to
// agree with OSV: 2.9.0.RC1 < 2.9.0 < 2.9.0-1 < 2.9.0.RC1.
func compareMaven(a, b string) int {
	if tail, ok := strings.CutPrefix(a, b); ok {
		return mavenTailSign(tail)
	}
	if tail, ok := strings.CutPrefix(b, a); ok {
		return -mavenTailSign(tail)
	}
	return strings.Compare(a, b)
}

// mavenTailSign says whether adding tail to a key lowers or raises it.
func mavenTailSign(tail string) int {
	for ; tail != ""; tail = tail[2:] {
		switch qualifier := tail[0] <= mavenHyphenQualifier; {
		case qualifier && tail[1] < mavenRelease:
			return -1
		case qualifier && tail[1] > mavenRelease, !qualifier && tail[1] > 0:
			return 1
		}
	}
	return 0
}

func cutMavenToken(text string) (token, rest string) {
	if isDigit(text[0]) {
		return cutDigits(text)
	}
	i := 0
	for i < len(text) && text[i] != '.' && text[i] != '-' && !isDigit(text[i]) {
		i++
	}
	return text[:i], text[i:]
}

func mavenQualifier(token string, beforeDigit bool) byte {
	is := func(name string) bool { return len(name) == len(token) && strings.EqualFold(token, name) }
	switch {
	case is("alpha"), beforeDigit && is("a"):
		return mavenAlpha
	case is("beta"), beforeDigit && is("b"):
		return mavenBeta
	case is("milestone"), beforeDigit && is("m"):
		return mavenMilestone
	case is("rc"), is("cr"):
		return mavenCandidate
	case is("snapshot"):
		return mavenSnapshot
	case is("final"), is("ga"), is("release"):
		return mavenRelease
	case is("sp"):
		return mavenServicePack
	}
	return mavenWord
}

// isEarlyAccess knows the words that publishers put on prereleases, although
// Maven sorts them after the release.
func isEarlyAccess(token string) bool {
	for _, word := range [...]string{"dev", "ea", "pre", "preview", "pr"} {
		if strings.EqualFold(token, word) {
			return true
		}
	}
	return false
}
