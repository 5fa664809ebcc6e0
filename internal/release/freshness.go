package release

import (
	"cmp"
	"fmt"
	"time"

	"github.com/vulngraph/vulngraph/internal/check"
	"github.com/vulngraph/vulngraph/internal/diag"
	"github.com/vulngraph/vulngraph/internal/feed"
)

const day = 24 * time.Hour

const (
	// DefaultMaxAge is how old a snapshot may be and still give answers.
	DefaultMaxAge = 14 * day
	// MaxClockSkew is how far ahead of this machine's clock a release may be
	// dated. A later date would keep it looking fresh for too long.
	MaxClockSkew = time.Hour
)

// Freshness judges ages at one moment.
type Freshness struct {
	Now time.Time
	// MaxAge is DefaultMaxAge when zero.
	MaxAge time.Duration
}

// Limit returns the age past which data is stale.
func (f Freshness) Limit() time.Duration { return cmp.Or(f.MaxAge, DefaultMaxAge) }

// IsStale reports whether data from that time is past the limit.
func (f Freshness) IsStale(asOf time.Time) bool { return f.Now.Sub(asOf) > f.Limit() }

// Staleness says how old a stale snapshot is, against the limit.
func (f Freshness) Staleness(createdAt time.Time) string {
	return fmt.Sprintf("%s, past the limit of %s", f.describeAge(createdAt), Span(f.Limit()))
}

func (f Freshness) describeAge(asOf time.Time) string {
	if asOf.IsZero() {
		return "of unknown age"
	}
	return fmt.Sprintf("%s old (%s)", Span(f.Now.Sub(asOf)), asOf.UTC().Format(time.DateOnly))
}

// Conditions returns what must be said beside any answer from the snapshot.
func (f Freshness) Conditions(s Summary) check.Conditions {
	var c check.Conditions
	switch {
	case f.IsStale(s.CreatedAt):
		c.Degraded = true
		c.Warnings = append(c.Warnings, diag.Message{Code: diag.DatasetStale, Message: "the data is " + f.Staleness(s.CreatedAt), Hint: updateHint})
	case f.Now.Sub(s.CreatedAt) > DefaultMaxAge:
		c.Warnings = append(c.Warnings, diag.Message{Code: diag.DatasetStale, Hint: updateHint,
			Message: fmt.Sprintf("the data is %s, and is used only because of --max-age", f.describeAge(s.CreatedAt))})
	}
	for _, source := range s.Sources {
		// OSV's age is the snapshot's own, reported above.
		if source.IsOSV() || source.IsExtra() || !f.IsStale(source.AsOf) {
			continue
		}
		c.Degraded = c.Degraded || source.ID == feed.SourceKEV || source.ID == feed.SourceEPSS
		c.Warnings = append(c.Warnings, diag.Warning(diag.SourceStale, "the source %s is %s", source.ID, f.describeAge(source.AsOf)))
	}
	return c
}

// Admit refuses a release that is stale or dated in the future.
func (f Freshness) Admit(createdAt time.Time) error {
	if f.IsStale(createdAt) {
		return diag.Errorf(diag.DatasetStale, "use a newer release, or refresh the sources with `vulngraph data fetch`; --max-age raises the limit",
			"the release is stale: its data is %s", f.Staleness(createdAt))
	}
	if createdAt.Sub(f.Now) > MaxClockSkew {
		return diag.Errorf(diag.UpdateFailed, "check this machine's clock, and the clock or --as-of of the build",
			"the release is dated in the future: %s, and it is now %s", createdAt.UTC().Format(time.RFC3339), f.Now.UTC().Format(time.RFC3339))
	}
	return nil
}

// IsOlderThan reports whether replacing other with s would go back in time.
// Only the sources that both have count, so adding an ecosystem is no rollback;
// and where one stuck source pins both dates, the other sources decide.
func (s Summary) IsOlderThan(other Summary) bool {
	theirs := make(map[feed.SourceID]Source, len(other.Sources))
	for _, source := range other.Sources {
		theirs[source.ID] = source
	}
	var ourShared, theirShared []Source
	behind, ahead := false, false
	for _, ours := range s.Sources {
		if their, ok := theirs[ours.ID]; ok && ours.IsOSV() {
			ourShared, theirShared = append(ourShared, ours), append(theirShared, their)
			behind, ahead = behind || ours.AsOf.Before(their.AsOf), ahead || ours.AsOf.After(their.AsOf)
		}
	}
	if len(ourShared) == 0 {
		return s.CreatedAt.Before(other.CreatedAt)
	}
	return OldestOSV(ourShared).Before(OldestOSV(theirShared)) || behind && !ahead
}

// OldestOSV returns the age of the oldest OSV source, which is a snapshot's created_at.
func OldestOSV(sources []Source) time.Time {
	var oldest time.Time
	found := false
	for _, source := range sources {
		if source.IsOSV() && (!found || source.AsOf.Before(oldest)) {
			oldest, found = source.AsOf, true
		}
	}
	return oldest
}

// Span spells a duration for people, rounded down: "3 days", "1 hour".
func Span(d time.Duration) string {
	count, unit := max(d/time.Second, 0), "second"
	switch {
	case d >= 2*day:
		count, unit = d/day, "day"
	case d >= time.Hour:
		count, unit = d/time.Hour, "hour"
	case d >= time.Minute:
		count, unit = d/time.Minute, "minute"
	}
	if count != 1 {
		unit += "s"
	}
	return fmt.Sprintf("%d %s", int64(count), unit)
}
