package affected

import (
	"slices"

	"github.com/vulngraph/vulngraph/internal/version"
)

// Event is one event of an OSV range. Open stands for "introduced".
type Event struct {
	Kind    End
	Version string
}

// beginning is OSV's name for the version before all others.
const beginning = "0"

type orderedEvent struct {
	Event
	parsed version.Version
}

func (e *orderedEvent) isBeginning() bool { return e.Kind == Open && e.Version == beginning }

// Intervals turns the events of one range, in any order, into intervals.
func Intervals(scheme version.Scheme, events []Event) []Interval {
	var ordered, limits []orderedEvent
	unlimited := false
	for _, event := range events {
		next := orderedEvent{Event: event}
		if event.Kind == Limit && event.Version == "*" {
			unlimited = true
			continue
		}
		if !next.isBeginning() {
			var err error
			if next.parsed, err = scheme.Parse(event.Version); err != nil || next.parsed.Legacy() && event.Kind != Open {
				return pairAsWritten(events)
			}
		}
		if event.Kind == Limit {
			limits = append(limits, next)
		} else {
			ordered = append(ordered, next)
		}
	}
	if !slices.ContainsFunc(events, func(e Event) bool { return e.Kind == Open }) {
		return pairAsWritten(events)
	}
	slices.SortStableFunc(ordered, compareEvents)
	intervals := sweep(ordered)
	if len(limits) > 0 && !unlimited {
		intervals = applyLimit(scheme, intervals, slices.MaxFunc(limits, compareEvents).Version)
	}
	return intervals
}

func compareEvents(a, b orderedEvent) int {
	switch {
	case a.isBeginning() && b.isBeginning():
		return 0
	case a.isBeginning():
		return -1
	case b.isBeginning():
		return 1
	}
	return version.Compare(a.parsed, b.parsed)
}

// sweep walks sorted events. Those at one version are taken together, so that
// the order in which they were written does not matter.
func sweep(events []orderedEvent) []Interval {
	var (
		intervals []Interval
		from      string
		open      bool
	)
	for len(events) > 0 {
		size := 1
		for size < len(events) && compareEvents(events[0], events[size]) == 0 {
			size++
		}
		opening, closing, balance := tally(events[:size])
		events = events[size:]
		switch {
		case open:
			balance++
		case opening != nil:
			from, open = startOf(*opening), true
		}
		if !open || closing == nil {
			continue
		}
		intervals = append(intervals, Interval{From: from, Until: closing.Version, End: closing.Kind})
		// One interval may begin at the very version where another ends.
		open = opening != nil && (balance > 0 || len(events) > 0 && events[0].Kind != Open)
		if open {
			from = startOf(*opening)
		}
	}
	if open {
		intervals = append(intervals, Interval{From: from})
	}
	return intervals
}

// tally picks the opening and the most inclusive closing among events at one
// version, and counts how many more open than close.
func tally(events []orderedEvent) (opening, closing *Event, balance int) {
	for i := range events {
		event := &events[i].Event
		if event.Kind == Open {
			opening, balance = event, balance+1
			continue
		}
		balance--
		if closing == nil || event.Kind == LastAffected {
			closing = event
		}
	}
	return opening, closing, balance
}

func startOf(introduced Event) string {
	if introduced.Version == beginning {
		return ""
	}
	return introduced.Version
}

func applyLimit(scheme version.Scheme, intervals []Interval, limit string) []Interval {
	at := NewQuery(scheme, limit)
	var kept []Interval
	for _, interval := range intervals {
		if order, _ := at.Compare(interval.From); interval.From != "" && order <= 0 {
			break
		}
		if order, _ := at.Compare(interval.Until); interval.End == Open || order < 0 || order == 0 && interval.End == LastAffected {
			interval.Until, interval.End = limit, Limit
		}
		kept = append(kept, interval)
	}
	return kept
}

// unknownStart stands for a missing "introduced". No scheme orders it, so a
// version below the interval's end is undecided instead of unaffected.
const unknownStart = "?"

// pairAsWritten is for a range that cannot be sorted. Whatever its sound
// bounds do not rule out is left undecided when matched.
func pairAsWritten(events []Event) []Interval {
	var intervals []Interval
	open := false
	for _, event := range events {
		switch {
		case event.Kind == Open:
			intervals, open = append(intervals, Interval{From: startOf(event)}), true
		case event.Kind == Limit && event.Version == "*":
		case open:
			last := &intervals[len(intervals)-1]
			last.Until, last.End, open = event.Version, event.Kind, false
		default:
			intervals = append(intervals, Interval{From: unknownStart, Until: event.Version, End: event.Kind})
		}
	}
	return intervals
}
