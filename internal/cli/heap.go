package cli

import (
	"runtime"
	"runtime/debug"
)

// deferFirstCollection lets the heap reach 32 MB, not 4, before garbage is first
// collected. A check of one lockfile ends before that, and nearly all it
// allocates is live, so collecting would cost a tenth of its time and free little.
func (a *app) deferFirstCollection() {
	if a.env.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(800)
	runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
