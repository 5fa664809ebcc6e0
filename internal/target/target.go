package target

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
)

// MaxLength bounds one target. The longest real coordinates, Go pseudo-versions
// of deep modules, take about 200 bytes.
const MaxLength = 2048

// Target is an advisory id or a package version.
type Target struct {
	// Advisory is the id in its canonical case; it is empty for a package.
	Advisory string
	Package  Package
}

// ErrSyntax is returned for text that has the form of no target.
var ErrSyntax = errors.New("not an advisory id, an ecosystem:name@version coordinate or a package URL")

// Parse reads an advisory id, a package URL or a coordinate.
func Parse(text string) (Target, error) {
	text = strings.TrimSpace(text)
	switch {
	case len(text) > MaxLength:
		return Target{}, fmt.Errorf("longer than the limit of %d bytes for a target", MaxLength)
	case strings.ContainsFunc(text, unicode.IsControl):
		return Target{}, errors.New("holds a control character")
	}
	if id, ok := ParseAdvisoryID(text); ok {
		return Target{Advisory: id}, nil
	}
	parse := ParseCoordinate
	if len(text) > 4 && strings.EqualFold(text[:4], "pkg:") {
		parse = ParsePURL
	}
	pkg, err := parse(text)
	if err == nil && pkg.Version == "" {
		err = errors.New("has no version: write ecosystem:name@version")
	}
	return Target{Package: pkg}, err
}

// ParseCoordinate reads ecosystem:name@version, where the version may be absent.
func ParseCoordinate(text string) (Package, error) {
	prefix, name, found := strings.Cut(text, ":")
	if !found || prefix == "" || strings.ContainsAny(prefix, `/\@`) {
		return Package{}, ErrSyntax
	}
	var pinned string
	// An @ in first place opens an npm scope.
	if at := strings.LastIndexByte(name, '@'); at > 0 {
		name, pinned = name[:at], name[at+1:]
	}
	name = strings.TrimSpace(name)
	if name == "" || name[0] == '@' && !strings.Contains(name, "/") {
		return Package{}, errors.New("has no package name: write ecosystem:name@version")
	}
	ecosystem, _ := ParseEcosystem(strings.TrimSpace(prefix))
	return Package{Ecosystem: ecosystem, Name: ecosystem.Spelling(name), Version: strings.TrimSpace(pinned)}, nil
}
