//go:build unix

package evidence

import (
	"syscall"
	"testing"
)

func TestPipesAreNotWaitedFor(t *testing.T) {
	w := newWorld(t, disk{padFolder + "package.json": manifest("pad", "1.0.0", "MIT"), "repo/app/node_modules/other/index.js": ""})
	for _, name := range []string{padFolder + "LICENSE", padFolder + "node_modules", "repo/app/node_modules/other/package.json"} {
		must(t, syscall.Mkfifo(w.path(name), 0o644))
	}
	expectUnread(t, w.find(locked(t, "npm:pad@1.0.0", "")), "not a regular file")
}
