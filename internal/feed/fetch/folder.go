package fetch

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/gofrs/flock"

	"github.com/vulngraph/vulngraph/internal/diag"
	"github.com/vulngraph/vulngraph/internal/feed"
)

const (
	// MaxLockWait is how long a fetch waits for another in the same folder: long
	// enough for a first download on an ordinary line.
	MaxLockWait = 15 * time.Minute

	workFolder = ".fetch"
	lockName   = "lock"
)

// folder is a locked sources folder.
type folder struct {
	dir  string
	lock *flock.Flock

	mu     sync.Mutex
	record record
}

func openFolder(ctx context.Context, dir string, waiting func()) (*folder, error) {
	f := &folder{dir: dir, lock: flock.New(filepath.Join(dir, workFolder, lockName))}
	if err := os.MkdirAll(f.work(""), 0o755); err != nil {
		return nil, writeFailed(err)
	}
	locked, err := f.lock.TryLock()
	if err == nil && !locked {
		waiting()
		patience, cancel := context.WithTimeout(ctx, MaxLockWait)
		defer cancel()
		_, err = f.lock.TryLockContext(patience, 50*time.Millisecond)
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, context.DeadlineExceeded):
		return nil, diag.Errorf(diag.FetchFailed, "let it finish, or stop it, then try again", "another fetch has been using %s for more than %s", dir, MaxLockWait)
	case err != nil:
		return nil, writeFailed(err)
	}
	// A damaged record costs only the savings of one refresh.
	if f.record, err = readRecord(os.DirFS(dir)); err != nil && !errors.Is(err, errRecordDamaged) {
		f.close()
		return nil, err
	}
	if f.record.Sources == nil {
		f.record = record{Format: RecordFormat, Sources: map[feed.SourceID]entry{}}
	}
	f.tidy()
	return f, nil
}

func writeFailed(err error) error {
	return diag.Errorf(diag.WriteFailed, "free some disk space, or choose a sources folder that you can write to", "writing to the sources folder: %w", err)
}

func (f *folder) close() {
	f.tidy()
	_ = f.lock.Unlock() // The lock ends with the process in any case.
}

// tidy empties the work folder of all but downloads that can be resumed. What
// it cannot remove is in nobody's way, and the next run tries again.
func (f *folder) tidy() {
	leftovers, _ := os.ReadDir(f.work(""))
	for _, leftover := range leftovers {
		part := f.work(strings.TrimSuffix(leftover.Name(), resumeSuffix))
		if leftover.Name() != lockName && (!exists(part) || !exists(part+resumeSuffix)) {
			_ = os.RemoveAll(f.work(leftover.Name()))
		}
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (f *folder) work(name string) string { return filepath.Join(f.dir, workFolder, name) }

func (f *folder) path(src feed.Source) string {
	return filepath.Join(f.dir, filepath.FromSlash(src.Path))
}

func (f *folder) entry(id feed.SourceID) entry {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.record.Sources[id]
}

// commit puts a proven file in its place, if there is a new one, and records
// it. A crash in between leaves a file that the record does not vouch for.
func (f *folder) commit(src feed.Source, staged string, described entry) error {
	if staged != "" {
		if err := os.MkdirAll(filepath.Dir(f.path(src)), 0o755); err != nil {
			return err
		}
		if err := replace(staged, f.path(src)); err != nil {
			return err
		}
	}
	// A web server gives this time as Last-Modified, so that a mirror of the
	// folder passes on true ages. Only a file's owner may set it.
	if !described.Confirmed.IsZero() {
		_ = os.Chtimes(f.path(src), time.Time{}, described.Confirmed)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.record.Sources[src.ID] = described
	err := writeFile(f.work(RecordName), func(out io.Writer) error {
		return json.MarshalWrite(out, f.record, json.Deterministic(true), jsontext.WithIndent("  "), anyText())
	})
	if err != nil {
		return err
	}
	return replace(f.work(RecordName), filepath.Join(f.dir, RecordName))
}

// replace renames a file once its content is safely on disk.
func replace(from, to string) error {
	file, err := os.OpenFile(from, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(from, to)
}

func writeFile(path string, write func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(file, 256<<10)
	if err = write(out); err == nil {
		err = out.Flush()
	}
	return errors.Join(err, file.Close())
}
