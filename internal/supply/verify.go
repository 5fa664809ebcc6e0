package supply

import (
	"context"
	"os"
	"time"

	"github.com/vulngraph/vulngraph/internal/diag"
	"github.com/vulngraph/vulngraph/internal/release"
	"github.com/vulngraph/vulngraph/internal/release/bundle"
)

// Verification describes a release that an update would accept.
type Verification struct {
	Release    string                 `json:"release"`
	Snapshot   release.SnapshotStatus `json:"snapshot"`
	Sources    []release.Source       `json:"sources"`
	SigningKey string                 `json:"signing_key,omitzero"`

	Warnings []diag.Message `json:"-"`
}

// Verify puts a release through all that Update would, with the same options,
// short of installing it. The snapshot is expanded in a temporary folder.
func Verify(ctx context.Context, store release.Store, origin bundle.Origin, trust bundle.Trust, freshness release.Freshness, force bool) (Verification, error) {
	if len(trust.Keys) == 0 {
		settings, err := LoadSettings(store.Home)
		if err != nil {
			return Verification{}, err
		}
		trust.Keys = settings.PublicKeys
	}
	r, err := bundle.Read(ctx, origin, trust, freshness)
	if err != nil {
		return Verification{}, err
	}
	if active, ok := store.Active(); ok && !force {
		if err := refuseRollback(r.Manifest.Summary, active); err != nil {
			return Verification{}, err
		}
	}
	stage, err := os.MkdirTemp("", "vulngraph-verify-")
	if err != nil {
		return Verification{}, diag.Errorf(diag.UpdateFailed, "set TMPDIR to a folder that you may write to", "cannot stage the release: %w", err)
	}
	defer os.RemoveAll(stage)
	if _, err := r.Extract(ctx, stage); err != nil {
		return Verification{}, err
	}
	return Verification{
		Release: origin.String(), Snapshot: r.Manifest.Identify(), Sources: r.Manifest.Sources, SigningKey: r.SignedBy,
		Warnings: append(r.Warnings, freshness.Conditions(r.Manifest.Summary).Warnings...),
	}, nil
}

func refuseRollback(offered release.Summary, active release.Installed) error {
	if !offered.IsOlderThan(active.Summary) {
		return nil
	}
	return diag.Errorf(diag.UpdateFailed, "check that the publisher or mirror is up to date; to go back on purpose, add --force",
		"the release is older than the installed one: its data is from %s, and the installed data from %s",
		offered.CreatedAt.UTC().Format(time.RFC3339), active.CreatedAt.Format(time.RFC3339))
}
