package feed

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/klauspost/compress/zip"
	"golang.org/x/sync/errgroup"
)

const (
	// MaxRecordSize bounds one archive entry or line, which is held in memory
	// whole. Real records take a few megabytes at most.
	MaxRecordSize = 64 << 20
	// MaxExpansion bounds how many times its own size a compressed file may
	// expand to, once past MaxRecordSize. Real feeds expand about tenfold.
	MaxExpansion = 200
)

func expansionLimit(packed int64) int64 { return max(MaxRecordSize, packed*MaxExpansion) }

func errExpansion() error {
	return fmt.Errorf("expands to more than the limit of %d times its size", MaxExpansion)
}

// OpenZip opens a zip archive and refuses one that expands past the limit. The
// zip reader holds each entry to its declared size and checksum.
func OpenZip(file fs.File) (*zip.Reader, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	at, ok := file.(io.ReaderAt)
	if !ok || info.IsDir() {
		return nil, errors.New("is not a regular file")
	}
	archive, err := zip.NewReader(at, info.Size())
	if err != nil {
		start := make([]byte, sniffSize)
		n, _ := at.ReadAt(start, 0) // A short read only makes the message less exact.
		if err := checkStart(start[:n]); err != nil {
			return nil, err
		}
		return nil, fmt.Errorf("is cut short or is not a zip archive: %w", err)
	}
	room := uint64(expansionLimit(info.Size()))
	for _, entry := range archive.File {
		if entry.UncompressedSize64 > room {
			return nil, errExpansion()
		}
		room -= entry.UncompressedSize64
	}
	return archive, nil
}

// recordFunc uses one archive entry. It must not keep data. An error names the
// entry as skipped.
type recordFunc func(name string, data []byte) error

func (r *reader) archive(ctx context.Context, file fs.File, wanted func(name string) bool, use recordFunc) error {
	archive, err := OpenZip(file)
	if err != nil {
		return err
	}
	return r.entries(ctx, archive, wanted, use)
}

// entries hands the wanted entries to use, on all cores.
func (r *reader) entries(ctx context.Context, archive *zip.Reader, wanted func(name string) bool, use recordFunc) error {
	group, ctx := errgroup.WithContext(ctx)
	var taken atomic.Int64
	for range min(runtime.GOMAXPROCS(0), len(archive.File)) {
		group.Go(func() (err error) {
			var data []byte
			for ctx.Err() == nil {
				next := int(taken.Add(1)) - 1
				if next >= len(archive.File) {
					return nil
				}
				entry := archive.File[next]
				if !wanted(entry.Name) {
					continue
				}
				if data, err = inflate(entry, data); err != nil {
					return fmt.Errorf("entry %q: %w", entry.Name, err)
				}
				if err := use(entry.Name, data); err != nil {
					r.skip(entry.Name, err)
				}
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

// inflate reads an entry into buffer, which it grows as needed.
func inflate(entry *zip.File, buffer []byte) ([]byte, error) {
	if entry.UncompressedSize64 > MaxRecordSize {
		return nil, errRecordSize()
	}
	content, err := entry.Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	// The spare byte makes the reader reach the end, where it checks the CRC.
	size := int(entry.UncompressedSize64) + 1
	buffer = slices.Grow(buffer[:0], size)[:size]
	for filled := 0; ; {
		n, err := content.Read(buffer[filled:])
		filled += n
		switch {
		case errors.Is(err, io.EOF):
			return buffer[:filled], nil
		case err != nil:
			return nil, fmt.Errorf("is damaged: %w", err)
		}
	}
}

func errRecordSize() error {
	return fmt.Errorf("is larger than the limit of %d MiB for one record", MaxRecordSize>>20)
}

// isJSONFile leaves out hidden files, such as the ._ twins that macOS adds to a zip.
func isJSONFile(name string) bool {
	return strings.EqualFold(path.Ext(name), ".json") && !strings.HasPrefix(path.Base(name), ".")
}

// IsCVEFile reports whether an archive entry is named after a CVE.
func IsCVEFile(name string) bool {
	return strings.HasSuffix(name, ".json") && strings.HasPrefix(path.Base(name), "CVE-")
}
