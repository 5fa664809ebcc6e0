package live

import (
	"strings"

	cvss30 "github.com/pandatix/go-cvss/30"
	cvss31 "github.com/pandatix/go-cvss/31"
	cvss40 "github.com/pandatix/go-cvss/40"
)

// scoreVector scores a v3 or v4 vector, which OSV gives bare. Any other gives 0.
func scoreVector(vector string) float64 {
	switch label, _, _ := strings.Cut(vector, "/"); label {
	case "CVSS:3.0":
		if parsed, err := cvss30.ParseVector(vector); err == nil {
			return parsed.BaseScore()
		}
	case "CVSS:3.1":
		if parsed, err := cvss31.ParseVector(vector); err == nil {
			return parsed.BaseScore()
		}
	case "CVSS:4.0":
		if parsed, err := cvss40.ParseVector(vector); err == nil {
			return parsed.Score()
		}
	}
	return 0
}
