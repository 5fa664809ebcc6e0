// Package cvss scores vectors of CVSS 2 to 4.
package cvss

import (
	"strings"

	cvss20 "github.com/pandatix/go-cvss/20"
	cvss30 "github.com/pandatix/go-cvss/30"
	cvss31 "github.com/pandatix/go-cvss/31"
	cvss40 "github.com/pandatix/go-cvss/40"
)

// Score gives the base score of a v2 or v3 vector, and the whole score of a v4
// one. The version is empty for a malformed vector.
func Score(vector string) (version string, score float64) {
	switch prefix, _, _ := strings.Cut(vector, "/"); prefix {
	case "CVSS:4.0":
		if parsed, err := cvss40.ParseVector(vector); err == nil {
			return "4.0", parsed.Score()
		}
	case "CVSS:3.1":
		if parsed, err := cvss31.ParseVector(vector); err == nil {
			return "3.1", parsed.BaseScore()
		}
	case "CVSS:3.0":
		if parsed, err := cvss30.ParseVector(vector); err == nil {
			return "3.0", parsed.BaseScore()
		}
	default:
		if parsed, err := cvss20.ParseVector(strings.TrimPrefix(vector, "CVSS:2.0/")); err == nil {
			return "2.0", parsed.BaseScore()
		}
	}
	return "", 0
}
