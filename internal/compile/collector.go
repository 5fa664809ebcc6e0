package compile

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vulngraph/vulngraph/internal/feed"
	"github.com/vulngraph/vulngraph/internal/safetext"
	"github.com/vulngraph/vulngraph/internal/snapshot"
	"github.com/vulngraph/vulngraph/internal/target"
)

// collector is the feed.Sink of a build. It reduces each record as it arrives,
// and settles repeated ones by rules that do not depend on order.
type collector struct {
	texts *spool

	mu              sync.Mutex
	advisories      map[advisoryKey]*advisory
	vulnerabilities map[string]*vulnerability
	weaknesses      int
	patterns        []feed.AttackPattern
	// retired holds every ATT&CK technique, and whether it is out of use.
	retired  map[string]bool
	licenses []feed.License
	names    map[target.Ecosystem][]snapshot.NameHash
}

type advisoryKey struct{ id, source string }

// vulnerability is a snapshot record in the making.
type vulnerability struct {
	snapshot.Vulnerability
	record *cveRecord
	kev    *feed.KEVEntry
	ref    snapshot.Ref
}

// cveRecord is what is kept of a CVE List record.
type cveRecord struct {
	modified           int64
	rejected           bool
	published          snapshot.Date
	title, description string
	score              snapshot.Score
	cwes               []int
	text               spooled
}

func newCollector(texts *spool) *collector {
	return &collector{
		texts:           texts,
		advisories:      map[advisoryKey]*advisory{},
		vulnerabilities: map[string]*vulnerability{},
		retired:         map[string]bool{},
		names:           map[target.Ecosystem][]snapshot.NameHash{},
	}
}

// vulnerability returns the record for an id, made if need be. The caller holds the lock.
func (c *collector) vulnerability(id string) *vulnerability {
	v := c.vulnerabilities[id]
	if v == nil {
		v = &vulnerability{Vulnerability: snapshot.Vulnerability{ID: id}}
		c.vulnerabilities[id] = v
	}
	return v
}

func (c *collector) Advisory(record feed.Advisory) {
	next := reduceAdvisory(&record)
	next.text = c.texts.add(record.Details, record.References)
	key := advisoryKey{record.ID, record.Source}
	c.mu.Lock()
	defer c.mu.Unlock()
	if held := c.advisories[key]; held != nil {
		next = mergeCopies(held, next)
	}
	c.advisories[key] = next
}

func (c *collector) CVE(record feed.CVE) {
	next := &cveRecord{
		modified:    record.Modified.Unix(),
		rejected:    record.Rejected,
		published:   snapshot.DateOf(record.Published),
		title:       strings.Clone(safetext.Line(record.Title, maxSummary)),
		description: strings.Clone(safetext.Line(record.Description, snapshot.MaxDescription)),
		cwes:        record.CWEs,
	}
	for _, score := range record.Scores {
		next.score = higher(next.score, statedScore(score))
	}
	if next.description == record.Description {
		record.Description = ""
	}
	next.text = c.texts.add(record.Description, record.References)
	c.mu.Lock()
	defer c.mu.Unlock()
	v := c.vulnerability(record.ID)
	if v.record == nil || cmp.Or(cmp.Compare(next.modified, v.record.modified), compareContent(next.content(), v.record.content())) > 0 {
		v.record = next
	}
}

// content leaves out where the text was spooled, which depends on order.
func (r cveRecord) content() cveRecord {
	r.text.offset = 0
	return r
}

// compareContent is the last resort between two copies of one record: any fixed choice will do.
func compareContent[T any](a, b T) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) }

func (c *collector) KEV(entry feed.KEVEntry) {
	entry.Added = entry.Added.UTC().Truncate(time.Second)
	c.mu.Lock()
	defer c.mu.Unlock()
	if v := c.vulnerability(entry.CVE); v.kev == nil || compareContent(entry, *v.kev) > 0 {
		v.kev = &entry
	}
}

func (c *collector) EPSS(score feed.EPSSScore) {
	scaled := func(share float64) uint32 { return uint32(math.Round(share * snapshot.EPSSScale)) }
	c.mu.Lock()
	defer c.mu.Unlock()
	epss := &c.vulnerability(score.CVE).EPSS
	*epss = snapshot.EPSS{
		Scored:      true,
		Probability: max(epss.Probability, scaled(score.Probability)),
		Percentile:  max(epss.Percentile, scaled(score.Percentile)),
	}
}

func (c *collector) Exploit(exploit feed.Exploit) {
	c.mu.Lock()
	defer c.mu.Unlock()
	v := c.vulnerability(exploit.CVE)
	v.Exploits = append(v.Exploits, snapshot.Exploit{Source: exploit.Source, ID: safetext.Line(exploit.ID, maxSummary)})
}

func (c *collector) DetectionRule(rule feed.DetectionRule) {
	c.mu.Lock()
	defer c.mu.Unlock()
	v := c.vulnerability(rule.CVE)
	v.Rules = append(v.Rules, safetext.Line(rule.ID, maxSummary))
}

func (c *collector) Weakness(feed.Weakness) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.weaknesses++
}

func (c *collector) AttackPattern(pattern feed.AttackPattern) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.patterns = append(c.patterns, pattern)
}

func (c *collector) Technique(technique feed.Technique) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// An id can be retired and issued again; it is then in use.
	retired, seen := c.retired[technique.ID]
	c.retired[technique.ID] = technique.Retired && (retired || !seen)
}

func (c *collector) License(license feed.License) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.licenses = append(c.licenses, license)
}

func (c *collector) Name(ecosystem target.Ecosystem, name string) {
	hash := snapshot.HashName(ecosystem, name)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.names[ecosystem] = append(c.names[ecosystem], hash)
}

func sortedSet[T cmp.Ordered](items []T) []T {
	slices.Sort(items)
	return slices.Compact(items)
}
