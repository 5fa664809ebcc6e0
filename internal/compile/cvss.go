package compile

import (
	"math"
	"strings"

	cvss20 "github.com/pandatix/go-cvss/20"
	cvss30 "github.com/pandatix/go-cvss/30"
	cvss31 "github.com/pandatix/go-cvss/31"
	cvss40 "github.com/pandatix/go-cvss/40"

	"github.com/vulngraph/vulngraph/internal/feed"
	"github.com/vulngraph/vulngraph/internal/safetext"
	"github.com/vulngraph/vulngraph/internal/snapshot"
)

func higher(a, b snapshot.Score) snapshot.Score {
	if snapshot.CompareScores(a, b) < 0 {
		return b
	}
	return a
}

// statedScore takes the number that a CVE record states, and scores its vector where it states none.
func statedScore(stated feed.Score) snapshot.Score {
	if !stated.HasBase || stated.Base < 0 || stated.Base > 10 {
		return scoreVector(stated.Vector)
	}
	return newScore(stated.Version, stated.Vector, stated.Base)
}

// scoreVector gives the base score of a v2 or v3 vector, and the whole score of
// a v4 one. A malformed vector gives no score.
func scoreVector(vector string) snapshot.Score {
	vector = strings.TrimRight(strings.TrimSpace(vector), "/")
	switch prefix, _, _ := strings.Cut(vector, "/"); prefix {
	case "CVSS:4.0":
		if parsed, err := cvss40.ParseVector(vector); err == nil {
			return newScore("4.0", vector, parsed.Score())
		}
	case "CVSS:3.1":
		if parsed, err := cvss31.ParseVector(vector); err == nil {
			return newScore("3.1", vector, parsed.BaseScore())
		}
	case "CVSS:3.0":
		if parsed, err := cvss30.ParseVector(vector); err == nil {
			return newScore("3.0", vector, parsed.BaseScore())
		}
	default:
		if parsed, err := cvss20.ParseVector(strings.TrimPrefix(vector, "CVSS:2.0/")); err == nil {
			return newScore("2.0", vector, parsed.BaseScore())
		}
	}
	return snapshot.Score{}
}

func newScore(version, vector string, value float64) snapshot.Score {
	return snapshot.Score{Version: version, Vector: safetext.Line(vector, maxSummary), Tenths: uint8(math.Round(value * 10))}
}
