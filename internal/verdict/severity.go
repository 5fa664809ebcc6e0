package verdict

// Severity is a CVSS class. A greater value is worse.
type Severity uint8

// The classes. Snapshots store these numbers, so they never change.
const (
	Unrated Severity = iota
	Low
	Medium
	High
	Critical
)

var severityNames = [...]string{"unknown", "low", "medium", "high", "critical"}

func (s Severity) String() string { return severityNames[s] }

// MarshalText writes the class's name.
func (s Severity) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// SeverityOf returns the class of a CVSS score.
func SeverityOf(score float64) Severity {
	switch {
	case score >= 9:
		return Critical
	case score >= 7:
		return High
	case score >= 4:
		return Medium
	}
	return Low
}

// ParseSeverity reads a publisher's rating in lower case. Any other word is Unrated.
func ParseSeverity(word string) Severity {
	switch word {
	case "critical":
		return Critical
	case "high":
		return High
	case "medium", "moderate":
		return Medium
	case "low":
		return Low
	}
	return Unrated
}

// Classification returns the kind of evidence that a rated severity is.
func (s Severity) Classification() Classification {
	return [...]Classification{AdvisoryRecord, SeverityLow, SeverityMedium, SeverityHigh, SeverityCritical}[s]
}
