package compile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vulngraph/vulngraph/internal/affected"
	"github.com/vulngraph/vulngraph/internal/feed"
	"github.com/vulngraph/vulngraph/internal/safetext"
	"github.com/vulngraph/vulngraph/internal/snapshot"
	"github.com/vulngraph/vulngraph/internal/target"
	"github.com/vulngraph/vulngraph/internal/verdict"
)

const (
	maxSummary = 200
	nvdPage    = "nvd.nist.gov/vuln/detail/"
)

// advisory is an OSV record, reduced to what a snapshot keeps.
type advisory struct {
	snapshot.Advisory
	modified int64
	// settled is set when its CVEs do not depend on a package's other advisories.
	settled bool
	// narrowest is the fewest CVEs that any package's other advisories left it.
	narrowest []string
	claims    []claim
	text      spooled
	ref       snapshot.Ref
}

// claim is all of an advisory's entries for one package.
type claim struct {
	packageKey
	name          string
	informational string
	versions      affected.Versions
}

type packageKey struct {
	ecosystem target.Ecosystem
	key       string
}

func (a packageKey) compare(b packageKey) int {
	return cmp.Or(cmp.Compare(a.ecosystem, b.ecosystem), cmp.Compare(a.key, b.key))
}

func reduceAdvisory(record *feed.Advisory) *advisory {
	a := &advisory{
		Advisory: snapshot.Advisory{
			ID:        record.ID,
			Source:    record.Source,
			Aliases:   record.Aliases,
			Summary:   strings.Clone(safetext.Line(cmp.Or(record.Summary, record.Details), maxSummary)),
			Published: snapshot.DateOf(record.Published),
			Modified:  snapshot.DateOf(record.Modified),
			Withdrawn: record.Withdrawn,
			Malicious: record.Malicious || saysMalware(record.Summary, record.Details),
			Rating:    verdict.ParseSeverity(record.SeverityWord),
			CWEs:      record.CWEs,
		},
		modified: record.Modified.Unix(),
		claims:   reduceEntries(record.Affected),
	}
	for _, vector := range record.Vectors {
		a.Score = higher(a.Score, scoreVector(vector))
	}
	a.CVEs, a.settled = ownCVEs(record)
	return a
}

// ownCVEs picks the CVEs that a record is about. Aliases often name a
// neighbouring bug too, so of several, those whose NVD page it cites stand.
func ownCVEs(record *feed.Advisory) (cves []string, settled bool) {
	if target.IsCVE(record.ID) {
		return []string{record.ID}, true
	}
	cves = cveAliases(record.Aliases)
	if len(cves) <= 1 {
		return cves, true
	}
	cited := slices.DeleteFunc(slices.Clone(cves), func(cve string) bool {
		return !slices.ContainsFunc(record.References, func(url string) bool {
			_, page, _ := strings.Cut(url, nvdPage)
			if end := strings.IndexAny(page, "/?#"); end >= 0 {
				page = page[:end]
			}
			return strings.EqualFold(page, cve)
		})
	})
	if len(cited) == 0 {
		return cves, false
	}
	return cited, true
}

func cveAliases(aliases []string) []string {
	var cves []string
	for _, alias := range aliases {
		if target.IsCVE(alias) {
			cves = append(cves, alias)
		}
	}
	return cves
}

// mergeCopies settles two copies of one record, as each ecosystem's archive
// has its own. The newer stands. Copies of one date should be equal; where
// they are not, no package that either names is lost.
func mergeCopies(a, b *advisory) *advisory {
	if a.modified < b.modified {
		return b
	} else if a.modified > b.modified {
		return a
	}
	claims := slices.Concat(a.claims, b.claims)
	slices.SortFunc(claims, func(x, y claim) int {
		if order := x.compare(y.packageKey); order != 0 {
			return order
		}
		return compareContent(x, y)
	})
	if compareContent(a.content(), b.content()) > 0 {
		a = b
	}
	a.claims = slices.CompactFunc(claims, func(x, y claim) bool { return x.packageKey == y.packageKey && compareContent(x, y) == 0 })
	return a
}

func (a advisory) content() advisory {
	a.claims, a.text.offset = nil, 0
	return a
}
