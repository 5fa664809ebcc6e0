package target

import "strings"

// ParseAdvisoryID recognises an advisory id in any letter case, and returns it
// as its publisher spells it. Besides CVE and GHSA ids it takes the form that
// OSV databases share, a prefix and dashed parts that end in a number, so that
// a team's own ids work too.
func ParseAdvisoryID(text string) (string, bool) {
	parts := strings.Split(strings.ToUpper(text), "-")
	for _, part := range parts {
		if !consistsOf(part, digits+letters) {
			return "", false
		}
	}
	var valid bool
	switch parts[0] {
	case "CVE":
		valid = len(parts) == 3 && len(parts[1]) == 4 && len(parts[2]) >= 4 && consistsOf(parts[1]+parts[2], digits)
	case "GHSA":
		if len(parts) != 4 || len(parts[1]) != 4 || len(parts[2]) != 4 || len(parts[3]) != 4 {
			return "", false
		}
		return "GHSA" + strings.ToLower(text[len("GHSA"):]), true
	default:
		// In lower case, two parts are more likely a folder, such as app-2.
		longEnough := len(parts) >= 3 || len(parts) == 2 && text == strings.ToUpper(text)
		valid = longEnough && consistsOf(parts[0], letters) && consistsOf(parts[len(parts)-1], digits)
	}
	if !valid {
		return "", false
	}
	return strings.Join(parts, "-"), true
}

// IsCVE reports whether a canonical id is a CVE.
func IsCVE(id string) bool { return strings.HasPrefix(id, "CVE-") }

const (
	digits  = "0123456789"
	letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

func consistsOf(text, alphabet string) bool {
	return text != "" && strings.Trim(text, alphabet) == ""
}
