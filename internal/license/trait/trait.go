// Package trait names the kinds of licence that a policy can speak of.
package trait

// Trait is what a licence demands of those who use it. The zero value means
// that this is not known.
type Trait string

// The traits, from the fewest demands to the most.
const (
	Unknown         Trait = ""
	PublicDomain    Trait = "public-domain"
	Permissive      Trait = "permissive"
	WeakCopyleft    Trait = "weak-copyleft"
	Copyleft        Trait = "copyleft"
	NetworkCopyleft Trait = "network-copyleft"
	RestrictedUse   Trait = "restricted-use"
	NonCommercial   Trait = "non-commercial"
	SourceAvailable Trait = "source-available"
	Proprietary     Trait = "proprietary"
)

// All lists the known traits in order.
func All() []Trait {
	return []Trait{
		PublicDomain, Permissive, WeakCopyleft, Copyleft, NetworkCopyleft,
		RestrictedUse, NonCommercial, SourceAvailable, Proprietary,
	}
}

// Free reports whether the trait asks for credit at most.
func (t Trait) Free() bool { return t == Permissive || t == PublicDomain }

// Meaning completes the sentence "The licence …".
func (t Trait) Meaning() string {
	switch t {
	case PublicDomain:
		return "sets no conditions"
	case Permissive:
		return "is permissive"
	case WeakCopyleft:
		return "requires the source of its own files or library"
	case Copyleft:
		return "requires the source of derived work"
	case NetworkCopyleft:
		return "requires the source of derived work, even for use over a network"
	case RestrictedUse:
		return "rules out some uses or users"
	case NonCommercial:
		return "restricts commercial use"
	case SourceAvailable:
		return "shows the source but limits production or competing use"
	case Proprietary:
		return "is proprietary"
	default:
		return "is of no known kind"
	}
}

// OfCategory translates a ScanCode LicenseDB category. Those that say nothing
// about using the code (CLA, Patent License, any added later) are Unknown.
func OfCategory(category string) Trait {
	switch category {
	case "Public Domain":
		return PublicDomain
	case "Permissive":
		return Permissive
	case "Copyleft Limited":
		return WeakCopyleft
	case "Copyleft":
		return Copyleft
	case "Free Restricted":
		return RestrictedUse
	case "Non-Commercial":
		return NonCommercial
	case "Source-available":
		return SourceAvailable
	case "Proprietary Free", "Commercial":
		return Proprietary
	default:
		return Unknown
	}
}
