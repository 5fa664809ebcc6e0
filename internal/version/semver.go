package version

import "strings"

// Tags of a SemVer key, in order.
const (
	semverEnd byte = iota
	semverNumber
	semverWord
	semverRelease
)

// semverKey orders by SemVer 2.0, and also reads what registries and advisories
// really hold: a v prefix, leading zeros, fewer or more than three numbers, and
// a prerelease with no hyphen. It serves two dialects too: NuGet ignores letter
// case, and Pub orders by build metadata.
func semverKey(k key, text string, dialect Scheme) (key, traits, error) {
	if err := screenNumbered(text); err != nil {
		return nil, traits{}, err
	}
	text, build, hasBuild := strings.Cut(trimV(text), "+")
	release, suffix := cutRelease(text)
	if hasBuild && !areIdentifiers(build) {
		return nil, traits{}, ErrSyntax
	}
	k = k.release(release)
	if suffix == "" {
		k = append(k, semverRelease)
	} else {
		prerelease := suffix
		if suffix[0] == '-' || suffix[0] == '.' {
			prerelease = suffix[1:]
		}
		// A date such as 2018-05-19 would pass for a prerelease of version 2018.
		if !areIdentifiers(prerelease) || isNumber(release) && isDigit(prerelease[0]) {
			return nil, traits{}, ErrSyntax
		}
		k = k.identifiers(prerelease, dialect == NuGet)
	}
	if hasBuild && dialect == Pub {
		k = k.identifiers(build, false)
	}
	return k, traits{prerelease: suffix != ""}, nil
}

func areIdentifiers(dotted string) bool {
	return dotted != "" && dotted[0] != '.' && dotted[len(dotted)-1] != '.' &&
		!strings.Contains(dotted, "..") && !strings.ContainsAny(dotted, "+!:")
}

func (k key) identifiers(dotted string, fold bool) key {
	for dotted != "" {
		var identifier string
		identifier, dotted, _ = strings.Cut(dotted, ".")
		switch {
		case isNumber(identifier):
			k = k.number(semverNumber, identifier)
		case fold:
			k = k.foldedWord(semverWord, identifier)
		default:
			k = k.word(semverWord, identifier)
		}
	}
	return append(k, semverEnd)
}
