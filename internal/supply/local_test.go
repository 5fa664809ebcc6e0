package supply

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/vulngraph/vulngraph/internal/diag"
	"github.com/vulngraph/vulngraph/internal/release"
	"github.com/vulngraph/vulngraph/internal/target"
)

func TestAMirrorThatFails(t *testing.T) {
	sources, h := writeSources(t, t.TempDir(), 10, testNow.Add(-2*day)), newHome(t)
	var down atomic.Bool
	address := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			w.WriteHeader(http.StatusInternalServerError)
			return
		}
		http.FileServer(http.Dir(sources)).ServeHTTP(w, r)
	}))
	first := UpdateOptions{Given: Settings{Mirror: address, Only: []string{"osv/npm"}}}
	down.Store(true)
	wantError(t, h.try(t, first), diag.UpdateFailed, "no earlier copy")
	down.Store(false)
	h.update(t, first, Installed)

	down.Store(true)
	result := h.update(t, UpdateOptions{}, Unchanged)
	if !hasWarning(result.Warnings, diag.SourceUnavailable, "500") || !result.Snapshot.CreatedAt.Equal(testNow.Add(-2*day)) {
		t.Errorf("with the mirror down: %+v", result)
	}

	later := UpdateOptions{Now: func() time.Time { return testNow.Add(13 * day) }}
	wantError(t, h.try(t, later), diag.DatasetStale, "HTTP 500")
	down.Store(false)
	wantError(t, h.try(t, later), diag.DatasetStale, "osv/npm is 15 days old")

	writeSources(t, sources, 7, testNow.Add(-day))
	if result := h.update(t, UpdateOptions{}, Unchanged); !hasWarning(result.Warnings, diag.SourceUnavailable, "fifth") {
		t.Errorf("with a shrunken source: %+v", result)
	}
	ok(t, os.RemoveAll(filepath.Join(h.Home, sourcesDir)))
	wantError(t, h.try(t, UpdateOptions{}), diag.UpdateFailed, "fifth")
	h.wantAnswer(t, 10)
	h.update(t, UpdateOptions{Force: true}, Installed)
	h.wantAnswer(t, 7)
}

func TestTheTeamsAdvisoriesStayUntilForgotten(t *testing.T) {
	h, lists := newHome(t), t.TempDir()
	address := strings.Replace(serveDir(t, writeSources(t, t.TempDir(), 2, testNow)), "//", "//user:hunter2@", 1)
	monday, tuesday := filepath.Join(lists, "monday.txt"), filepath.Join(lists, "tuesday.txt")
	writeFile(t, monday, []byte("npm:left-pad@6.6.6\n"))
	writeFile(t, tuesday, []byte("npm:left-pad@6.6.7\n"))

	h.update(t, UpdateOptions{Given: Settings{Mirror: address, Only: []string{"osv/npm"}, Extras: []string{monday}}}, Installed)
	h.update(t, UpdateOptions{Given: Settings{Extras: []string{tuesday}}, IfOlderThan: time.Hour}, Installed)
	result := h.update(t, UpdateOptions{}, Unchanged)
	if h.wantAnswer(t, 4); strings.Contains(result.Origin+strings.Join(result.Remembered, " "), "hunter2") {
		t.Errorf("the password shows in %+v", result)
	}

	ok(t, os.Remove(monday))
	wantError(t, h.try(t, UpdateOptions{}), diag.UpdateFailed, "monday.txt")
	h.wantAnswer(t, 4)
	h.update(t, UpdateOptions{Forget: []string{"extra"}, Given: Settings{Extras: []string{tuesday}}}, Installed)
	h.wantAnswer(t, 3)

	if result := h.update(t, UpdateOptions{OfflineDir: buildRelease(t, 2, 0, nil)}, Installed); !hasWarning(result.Warnings, diag.SourceMissing, "extra/tuesday") {
		t.Errorf("a release without the list: %+v", result)
	}
}

func TestNameListsAreOptIn(t *testing.T) {
	sources, h := writeSources(t, t.TempDir(), 2, testNow), newHome(t)
	writeFile(t, filepath.Join(sources, "names", "npm.txt"), []byte("left-pad\nlodash\n"))
	address := serveDir(t, sources)
	for _, step := range []struct {
		opts   UpdateOptions
		listed bool
	}{
		{UpdateOptions{Given: Settings{Mirror: address, Only: []string{"osv"}, Ecosystems: []string{"npm"}}}, false},
		{UpdateOptions{Given: Settings{Names: true}}, true},
		{UpdateOptions{Forget: []string{"names"}}, false},
		{UpdateOptions{Given: Settings{NameLists: map[target.Ecosystem]string{target.NPM: address + "/names/npm.txt"}}}, true},
		{UpdateOptions{}, true},
	} {
		ok(t, h.try(t, step.opts))
		active, _ := h.Active()
		if listed := slices.ContainsFunc(active.Sources, func(s release.Source) bool { return s.ID == "names/npm" }); listed != step.listed {
			t.Errorf("after %+v: sources %+v", step.opts, active.Sources)
		}
	}
}
