package bundle

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/zstd"

	"github.com/vulngraph/vulngraph/internal/release"
	"github.com/vulngraph/vulngraph/internal/release/durable"
	"github.com/vulngraph/vulngraph/internal/release/sign"
)

// Write packs the snapshot file as a release in the folder out, signed if key
// is not nil. All is first written to stage, on the same file system, so a
// failure leaves out as it was. Other files in out are left alone.
func Write(ctx context.Context, out, stage, snapshotPath string, summary release.Summary, key *sign.SecretKey) (release.Manifest, error) {
	archive, err := compress(ctx, snapshotPath, filepath.Join(stage, release.ArchiveName))
	if err != nil {
		return release.Manifest{}, err
	}
	manifest := release.Manifest{Summary: summary, Files: []release.File{{Name: release.ArchiveName, Digest: archive}}}
	encoded, err := manifest.Encode()
	if err != nil {
		return manifest, err
	}
	if err := durable.WriteFile(filepath.Join(stage, release.ManifestName), encoded); err != nil {
		return manifest, err
	}
	names := []string{release.ArchiveName, release.ManifestName}
	if key != nil {
		names = append(names, release.SignatureName)
		err = durable.WriteFile(filepath.Join(stage, release.SignatureName), Signature(*key, encoded, summary))
	}
	if err = errors.Join(err, ctx.Err()); err != nil {
		return manifest, err
	}
	for _, name := range names {
		if err := durable.Move(filepath.Join(stage, name), filepath.Join(out, name)); err != nil {
			return manifest, err
		}
	}
	if key == nil {
		err = os.RemoveAll(filepath.Join(out, release.SignatureName))
	}
	return manifest, err
}

// Signature signs the bytes of a manifest.
func Signature(key sign.SecretKey, manifest []byte, summary release.Summary) []byte {
	return sign.Sign(key, manifest, "vulngraph release "+summary.SnapshotID)
}

func compress(ctx context.Context, from, to string) (release.Digest, error) {
	source, err := os.Open(from)
	if err != nil {
		return release.Digest{}, err
	}
	defer source.Close()
	archive, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, durable.FileMode)
	if err != nil {
		return release.Digest{}, err
	}
	digester := release.NewDigester()
	// A fixed concurrency keeps the bytes the same on any number of cores.
	encoder, err := zstd.NewWriter(io.MultiWriter(archive, digester), zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(2))
	if err == nil {
		_, err = io.Copy(encoder, cancellable{ctx, source})
		if closeErr := encoder.Close(); err == nil {
			err = closeErr
		}
	}
	return digester.Digest(), errors.Join(err, archive.Close())
}
