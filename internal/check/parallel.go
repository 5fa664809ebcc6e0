package check

import (
	"cmp"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// inParallel does tasks 0 to count-1 on all cores, the caller's among them. It
// ends as a loop would: with the error of the first task that fails, or with a
// panic in the caller.
func inParallel(count int, task func(int) error) error {
	var next atomic.Int64
	failures := make([]error, count)
	work := func() {
		for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
			failures[i] = task(i)
		}
	}
	// A caller that guards against a fault in the mapped snapshot needs its helpers to do so too.
	panicOnFault := debug.SetPanicOnFault(false)
	debug.SetPanicOnFault(panicOnFault)

	var helpers sync.WaitGroup
	defer helpers.Wait() // after a panic too, since the caller may then unmap the snapshot
	panics := make([]any, max(0, min(count, runtime.GOMAXPROCS(0))-1))
	for i := range panics {
		helpers.Go(func() {
			defer func() { panics[i] = recover() }()
			debug.SetPanicOnFault(panicOnFault)
			work()
		})
	}
	work()
	helpers.Wait()
	for _, cause := range panics {
		if cause != nil {
			panic(cause)
		}
	}
	return cmp.Or(failures...)
}

// batchSize is how many observations make one task: enough to be worth waking
// a core for, and few enough that the cores finish together.
const batchSize = 32

func batchCount(items int) int { return (items + batchSize - 1) / batchSize }

// batchBounds returns which of so many items belong to a batch.
func batchBounds(batch, items int) (start, end int) {
	return batch * batchSize, min((batch+1)*batchSize, items)
}
