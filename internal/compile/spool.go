package compile

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/vulngraph/vulngraph/internal/safetext"
	"github.com/vulngraph/vulngraph/internal/snapshot"
)

// Long texts are bounded so that one record cannot swell a snapshot.
const (
	maxDetails    = 32_000
	maxReferences = 200
	maxURL        = 2000
)

// spool holds long texts, most of a snapshot's bytes, out of memory from when
// they arrive until they are written in order.
type spool struct {
	mu     sync.Mutex
	file   *os.File
	memory bytes.Buffer
	out    *bufio.Writer
	size   int64
}

// spooled is the place of a text. The zero value is no text.
type spooled struct {
	offset int64
	length int
	hash   uint64
}

func newSpool(dir string) (*spool, error) {
	s := &spool{}
	var out io.Writer = &s.memory
	if dir != "" {
		var err error
		if s.file, err = os.CreateTemp(dir, "texts-*"); err != nil {
			return nil, err
		}
		out = s.file
	}
	s.out = bufio.NewWriterSize(out, 256<<10)
	return s, nil
}

func (s *spool) add(details string, references []string) spooled {
	if details == "" && len(references) == 0 {
		return spooled{}
	}
	text := snapshot.Text{Details: safetext.Cut(details, maxDetails), References: references[:min(len(references), maxReferences)]}
	for i, reference := range text.References {
		text.References[i] = safetext.Cut(reference, maxURL)
	}
	encoded := text.Encode()
	place := spooled{length: len(encoded), hash: xxhash.Sum64(encoded)}
	s.mu.Lock()
	defer s.mu.Unlock()
	place.offset = s.size
	s.size += int64(len(encoded))
	_, _ = s.out.Write(encoded) // the writer keeps an error for rewind
	return place
}

// rewind ends the adding, and returns what to read the texts from.
func (s *spool) rewind() (io.ReaderAt, error) {
	err := s.out.Flush()
	if s.file != nil {
		return s.file, err
	}
	return bytes.NewReader(s.memory.Bytes()), err
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}
