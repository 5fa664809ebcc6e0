package license

import (
	"crypto/sha256"
	"sync"
)

// maxMemoEntries bounds the memory of a judge that lives as long as a server.
const maxMemoEntries = 1 << 16

// memo remembers a value for each content, and computes it once even when
// several goroutines ask at the same time.
type memo[V any] struct {
	mutex   sync.Mutex
	entries map[[sha256.Size]byte]func() (V, bool)
}

// get returns the value for content. compute also says whether to keep it.
func (m *memo[V]) get(content string, compute func() (V, bool)) V {
	key := sha256.Sum256([]byte(content))
	m.mutex.Lock()
	entry, ok := m.entries[key]
	if !ok {
		if m.entries == nil || len(m.entries) >= maxMemoEntries {
			m.entries = map[[sha256.Size]byte]func() (V, bool){}
		}
		entry = sync.OnceValues(compute)
		m.entries[key] = entry
	}
	m.mutex.Unlock()
	value, keep := entry()
	if !keep {
		m.mutex.Lock()
		delete(m.entries, key)
		m.mutex.Unlock()
	}
	return value
}
