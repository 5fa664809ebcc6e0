package license

import (
	"slices"
	"strings"

	"github.com/vulngraph/vulngraph/internal/license/spdx"
	"github.com/vulngraph/vulngraph/internal/license/trait"
)

// closeness is how directly a scope speaks of a licence. The closest wins.
type closeness int

const (
	unrelated closeness = iota
	byOtherwise
	byTrait
	byFamily
	byID
	byWholeTerm // with its -only, -or-later or exception
)

func (s Scope) closeness(term spdx.Term, t trait.Trait) closeness {
	closest := unrelated
	if slices.Contains(s.Traits, t) {
		closest = byTrait
	}
	if term.ID == "" {
		return closest
	}
	for _, name := range s.Licenses {
		if strings.EqualFold(name, term.ID) {
			closest = max(closest, byID)
		} else if strings.EqualFold(name, term.String()) {
			closest = byWholeTerm
		} else if family, ok := spdx.FamilyNamed(name); ok && family.Has(term.ID, t) {
			closest = max(closest, byFamily)
		}
	}
	return closest
}

func (s Statement) closeness(term spdx.Term, t trait.Trait) closeness {
	if s.Except.closeness(term, t) != unrelated {
		return unrelated
	}
	closest := s.Scope.closeness(term, t)
	// A catch-all may forbid what is unknown, but never clear it.
	if s.Otherwise && (t != trait.Unknown || s.Verdict != Safe) {
		return max(closest, byOtherwise)
	}
	return closest
}

// ruling is a policy's answer for one licence.
type ruling struct {
	verdict   Verdict
	policyID  string
	closeness closeness
}

type policy []Reading

// rule finds the closest statement. Between traits, one that singles out part
// of another's is the closer; what is still tied goes to the strictest.
func (p policy) rule(term spdx.Term, t trait.Trait) ruling {
	type match struct {
		ruling
		traits []trait.Trait
	}
	var matches []match
	for _, reading := range p {
		for _, statement := range reading.Statements {
			if c := statement.closeness(term, t); c != unrelated {
				matches = append(matches, match{ruling{statement.Verdict, reading.ID, c}, statement.Traits})
			}
		}
	}
	best := ruling{Review, DefaultPolicyID, unrelated}
	for _, m := range matches {
		overridden := m.closeness == byTrait && slices.ContainsFunc(matches, func(other match) bool {
			return other.closeness == byTrait && len(other.traits) < len(m.traits) && subset(other.traits, m.traits)
		})
		if !overridden && (m.closeness > best.closeness || m.closeness == best.closeness && m.verdict.StricterThan(best.verdict)) {
			best = m.ruling
		}
	}
	return best
}

func subset(part, whole []trait.Trait) bool {
	return !slices.ContainsFunc(part, func(t trait.Trait) bool { return !slices.Contains(whole, t) })
}
