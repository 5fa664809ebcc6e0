package snapshot

import (
	"encoding/binary"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// Long texts would be half of a snapshot, and are read one at a time, so they
// are stored in chunks: a chunk is a record that holds one Zstandard frame, and
// that holds Text records. A text's Ref is its chunk's offset above 16 bits of
// its own offset in the chunk.
const (
	chunkBits = 16
	// chunkSize is how full a chunk is when the next begins.
	chunkSize = 1 << chunkBits
	// maxChunkSize bounds what a reader unpacks. It is far past a full chunk and the longest text.
	maxChunkSize = 16 << 20
)

// AddText adds a long text.
func (w *Writer) AddText(text PackedText) Ref {
	w.enter(textSection)
	ref := Ref(w.offset<<chunkBits | uint64(len(w.chunk)))
	w.chunk = append(binary.AppendUvarint(w.chunk, uint64(len(text))), text...)
	if len(w.chunk) >= chunkSize {
		w.flushChunk()
	}
	return ref
}

func (w *Writer) flushChunk() {
	if len(w.chunk) == 0 {
		return
	}
	packer, err := chunkPacker()
	if err != nil {
		w.err = err
		return
	}
	w.scratch = packer.EncodeAll(w.chunk, w.scratch[:0])
	w.writeRecord(w.scratch)
	w.chunk = w.chunk[:0]
}

var (
	// The hash tree makes a frame's own checksum needless.
	chunkPacker = sync.OnceValues(func() (*zstd.Encoder, error) {
		return zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false))
	})
	chunkUnpacker = sync.OnceValues(func() (*zstd.Decoder, error) {
		return zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxChunkSize))
	})
)

// TextAt follows a reference to a long text. The zero Ref gives an empty one.
func (s *Snapshot) TextAt(ref Ref) (*Text, error) {
	text := &Text{}
	if ref == 0 {
		return text, nil
	}
	place, start := uint64(ref>>chunkBits), int(ref%chunkSize)
	packed, err := s.recordBytes(place)
	if err != nil {
		return nil, err
	}
	unpacker, err := chunkUnpacker()
	if err != nil {
		return nil, err
	}
	chunk, err := unpacker.DecodeAll(packed, nil)
	if err != nil || start >= len(chunk) {
		return nil, damaged("the texts at byte %d are malformed", place)
	}
	records := decoder{rest: string(chunk[start:])}
	d := decoder{rest: records.text()}
	if text.decode(&d); d.failed {
		return nil, damaged("a text at byte %d is malformed", place)
	}
	return text, nil
}
