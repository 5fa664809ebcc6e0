package check

import (
	"cmp"
	"slices"

	"github.com/vulngraph/vulngraph/internal/diag"
	"github.com/vulngraph/vulngraph/internal/lockfile"
	"github.com/vulngraph/vulngraph/internal/target"
	"github.com/vulngraph/vulngraph/internal/verdict"
)

// run gathers one result, in which each target appears once.
type run struct {
	checker *Checker
	private PrivateNames
	result  *Result
	// observed leads to a target's place among the observations.
	observed map[identity]int
}

// identity is equal for two mentions of one target. An advisory has only a name.
type identity struct {
	ecosystem     target.Ecosystem
	name, version string
	gap           lockfile.GapReason
}

func newRun(c *Checker, request Request) *run {
	// The largest file is a good guess: files of one project mostly repeat each other.
	size := len(request.Targets) + len(request.Gaps)
	largest := 0
	for _, inventory := range request.Files {
		largest = max(largest, len(inventory.Entries))
	}
	return &run{
		checker:  c,
		private:  request.Private,
		observed: make(map[identity]int, size+largest),
		result: &Result{
			SnapshotID:   c.SnapshotID(),
			Observations: make([]Observation, 0, size+largest),
			Warnings:     slices.Clone(c.conditions.Warnings),
		},
	}
}

func (r *run) addTarget(named target.Target) error {
	if named.Advisory == "" {
		_, err := r.observe(named.Package, "")
		return err
	}
	id := identity{name: named.Advisory}
	if _, seen := r.observed[id]; seen {
		return nil
	}
	known, err := r.checker.gather(named.Advisory)
	if err == nil {
		r.add(id, known.observation(named.Advisory))
	}
	return err
}

// observe returns the place of a package's observation, made if need be. The
// gap is empty for a pinned package.
func (r *run) observe(pkg target.Package, gap lockfile.GapReason) (int, error) {
	id := identity{pkg.Ecosystem, pkg.Ecosystem.Key(pkg.Name), pkg.Version, gap}
	if gap != "" {
		id.version = ""
	}
	if place, seen := r.observed[id]; seen {
		return place, nil
	}
	observation, err := r.checker.observe(pkg, gap, r.private.Match(pkg.Ecosystem, pkg.Name))
	return r.add(id, observation), err
}

func (r *run) add(id identity, observation Observation) int {
	r.observed[id] = len(r.result.Observations)
	r.result.Observations = append(r.result.Observations, observation)
	return len(r.result.Observations) - 1
}

func (r *run) addFile(inventory *lockfile.Inventory) error {
	var places []int
	for i := range inventory.Entries {
		entry := &inventory.Entries[i]
		var gap lockfile.GapReason
		switch entry.Status {
		case lockfile.FirstParty:
			continue
		case lockfile.Unchecked:
			gap = cmp.Or(entry.Gap, lockfile.UnknownSource)
		case lockfile.Pinned:
		}
		place, err := r.observe(entry.Package, gap)
		if err != nil {
			return err
		}
		if r.result.Observations[place].locate(inventory, lockfile.Node(i)) {
			places = append(places, place)
		}
	}

	summary := FileSummary{Path: inventory.Path, Kind: inventory.Kind, Packages: len(places)}
	var graph *lockfile.Graph
	for _, place := range places {
		o := &r.result.Observations[place]
		if o.Gap != nil {
			summary.Unchecked++
		}
		if len(o.Findings) == 0 {
			continue
		}
		if graph == nil {
			graph = inventory.Graph()
		}
		locations := o.lastLocationsIn(inventory)
		for i := range locations {
			locations[i].Paths = graph.Paths(locations[i].Nodes)
		}
	}
	r.result.Summary.Files = append(r.result.Summary.Files, summary)
	if inventory.DirectOnly {
		r.result.Partial = true
		r.result.Warnings = append(r.result.Warnings, diag.Message{
			Code:    diag.TransitivesUnknown,
			Message: inventory.Path + " names only direct dependencies; what they pull in was not checked",
			Hint:    "check a file that lists them all, such as a lockfile, go.sum or a CycloneDX export",
		})
	}
	return nil
}

func (r *run) addGap(gap lockfile.Gap) {
	observation := newPackageObservation(target.Package{})
	observation.Target.Value, observation.Metadata.Package = gap.Path, gap.Path
	observation.Verdict, observation.Coverage = verdict.Undecided(verdict.NotChecked), Unchecked
	observation.Gap = &Gap{Code: gap.Reason, Message: gap.Advice}
	observation.Locations = []Location{{File: gap.Path}}
	r.result.Observations = append(r.result.Observations, observation)
}
