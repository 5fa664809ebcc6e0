package verdict

import (
	"cmp"
	"slices"
)

// Disposition is what the evidence amounts to. From NotAffected on, a greater
// value is worse. The zero value is Unknown, which never means safe.
type Disposition uint8

// The dispositions.
const (
	Unknown Disposition = iota
	NotAffected
	Recorded
	Scored
	ProofOfConcept
	Weaponized
	ActivelyExploited
)

var dispositionNames = [...]string{"unknown", "not-affected", "recorded", "scored", "proof-of-concept", "weaponized", "actively-exploited"}

func (d Disposition) String() string { return dispositionNames[d] }

// MarshalText writes the disposition's name.
func (d Disposition) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// Action is what to do about a verdict. From NoActionRequired on, a greater
// value is more urgent.
type Action uint8

// The actions.
const (
	Investigate Action = iota
	NoActionRequired
	Monitor
	Prioritize
	PatchNow
)

var actionNames = [...]string{"investigate", "no-action-required", "monitor", "prioritize", "patch-now"}

func (a Action) String() string { return actionNames[a] }

// MarshalText writes the action's name.
func (a Action) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// Verdict is the answer for one target or finding.
type Verdict struct {
	Disposition Disposition `json:"disposition"`
	Confidence  Confidence  `json:"confidence"`
	Action      Action      `json:"action"`
	// Reasons is sorted and unique.
	Reasons []Reason `json:"reason_codes"`
}

const (
	corroborationBonus    = 2
	maxConfidence         = 99
	notAffectedConfidence = 90
)

// Derive returns the verdict that the evidence supports.
func Derive(evidence []Evidence) Verdict {
	if len(evidence) == 0 {
		return Undecided(NotObserved)
	}
	var (
		reasons     = make([]Reason, 0, 8)
		groups      = make([]string, 0, 8)
		confidence  int
		probability float64
	)
	for _, piece := range evidence {
		if _, reason := piece.Classification.rule(); !slices.Contains(reasons, reason) {
			reasons = append(reasons, reason)
		}
		if !slices.Contains(groups, piece.Group) {
			groups = append(groups, piece.Group)
		}
		confidence = max(confidence, int(piece.Confidence))
		probability = max(probability, piece.probability)
	}
	if len(groups) > 1 {
		reasons = append(reasons, MultisourceCorroboration)
	}
	v := Verdict{Confidence: Confidence(min(maxConfidence, confidence+corroborationBonus*(len(groups)-1)))}
	has := func(reason Reason) bool { return slices.Contains(reasons, reason) }
	switch {
	case has(KnownExploited), has(Malicious):
		v.Disposition, v.Action = ActivelyExploited, PatchNow
	case has(ExploitPublished) && probability >= weaponizedFrom:
		v.Disposition, v.Action = Weaponized, PatchNow
		reasons = append(reasons, WeaponizedCombination)
	case has(ExploitPublished):
		v.Disposition, v.Action = ProofOfConcept, Prioritize
	case has(CriticalSeverity), has(HighExploitProbability):
		v.Disposition, v.Action = Scored, Prioritize
	case has(HighSeverity):
		v.Disposition, v.Action = Scored, Monitor
	default:
		v.Disposition, v.Action = Recorded, Monitor
	}
	slices.Sort(reasons)
	v.Reasons = reasons
	return v
}

// Undecided is the verdict where there is no evidence either way.
func Undecided(reason Reason) Verdict {
	return Verdict{Disposition: Unknown, Action: Investigate, Reasons: []Reason{reason}}
}

// Unaffected is the verdict for a known package that no advisory matches.
func Unaffected(reason Reason) Verdict {
	return Verdict{Disposition: NotAffected, Confidence: notAffectedConfidence, Action: NoActionRequired, Reasons: []Reason{reason}}
}

// With returns the verdict with more reasons.
func (v Verdict) With(reasons ...Reason) Verdict {
	merged := slices.Concat(v.Reasons, reasons)
	slices.Sort(merged)
	v.Reasons = slices.Compact(merged)
	return v
}

// Compare orders verdicts from mildest to worst.
func Compare(a, b Verdict) int {
	return cmp.Or(cmp.Compare(a.Disposition, b.Disposition), cmp.Compare(a.Action, b.Action), cmp.Compare(a.Confidence, b.Confidence))
}
