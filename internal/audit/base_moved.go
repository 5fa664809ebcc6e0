package audit

import (
	"cmp"
	"context"
	"slices"

	"github.com/vulngraph/vulngraph/internal/check"
	"github.com/vulngraph/vulngraph/internal/diag"
	"github.com/vulngraph/vulngraph/internal/lockfile"
	"github.com/vulngraph/vulngraph/internal/lockfile/discover"
	"github.com/vulngraph/vulngraph/internal/target"
)

// addMoved looks outside the audit's paths for where its new files came from.
// Deleting some other project must vouch for nothing, so there are no more
// origins than new files, and at least half of an origin's packages are in those.
func (r baseReader) addMoved(ctx context.Context, head check.Request, exclude []string) error {
	known := map[string]bool{}
	for _, name := range pathsOf(r.request) {
		known[name] = true
	}
	isNew := func(shown string) bool {
		name, inside := r.fromTop(shown)
		return inside && !known[name]
	}
	if !slices.ContainsFunc(pathsOf(head), isNew) {
		return nil
	}
	exclusions, err := discover.ParseExclusions(exclude)
	if err != nil {
		return diag.Errorf(diag.InvalidUsage, "run the audit from the top of the repository", "--exclude: %w", err)
	}
	found, err := discover.Folder(ctx, r.files, ".", exclusions)
	if err != nil {
		return diag.Errorf(diag.Interrupted, "run it again", "stopped before the base was read: %w", err)
	}
	var gone []*lockfile.Inventory
	for _, file := range found.Files {
		if known[file.Path] || !r.isGone(file.Path) {
			continue
		}
		// A file that cannot be read is no origin, and what it held counts as new.
		if inventory, err := lockfile.Read(r.files, file.Path, file.Kind); err == nil {
			gone = append(gone, inventory)
		}
	}
	arrived := slices.DeleteFunc(slices.Clone(head.Files), func(inventory *lockfile.Inventory) bool { return !isNew(inventory.Path) })
	r.request.Files = append(r.request.Files, likeliestOrigins(gone, arrived)...)
	for _, gap := range found.Gaps {
		if !known[gap.Path] && r.isGone(gap.Path) {
			r.request.Gaps = append(r.request.Gaps, gap)
		}
	}
	return nil
}

func likeliestOrigins(gone, arrived []*lockfile.Inventory) []*lockfile.Inventory {
	names, releases := map[packageName]bool{}, map[target.Package]bool{}
	for _, inventory := range arrived {
		for i := range inventory.Entries {
			pkg := inventory.Entries[i].Package
			names[nameOf(pkg)], releases[pkg] = true, true
		}
	}
	origins := slices.DeleteFunc(gone, func(inventory *lockfile.Inventory) bool {
		return balance(inventory, func(pkg target.Package) bool { return names[nameOf(pkg)] }) < 0
	})
	likeness := make(map[*lockfile.Inventory]int, len(origins))
	for _, inventory := range origins {
		likeness[inventory] = balance(inventory, func(pkg target.Package) bool { return releases[pkg] })
	}
	slices.SortStableFunc(origins, func(a, b *lockfile.Inventory) int { return cmp.Compare(likeness[b], likeness[a]) })
	return origins[:min(len(origins), len(arrived))]
}

// balance is the number of a file's dependencies that pass, less those that do not.
func balance(inventory *lockfile.Inventory, passes func(target.Package) bool) int {
	sum := 0
	for i := range inventory.Entries {
		switch entry := &inventory.Entries[i]; {
		case entry.Status == lockfile.FirstParty:
		case passes(entry.Package):
			sum++
		default:
			sum--
		}
	}
	return sum
}
