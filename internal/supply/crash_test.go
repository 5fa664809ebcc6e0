//go:build unix

package supply

import (
	"bufio"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/vulngraph/vulngraph/internal/release"
)

const childRole = "SUPPLY_TEST_CHILD"

// TestMain lets the tests run updates in a process that they can kill or limit.
// Its arguments are a data folder and the releases to install.
func TestMain(m *testing.M) {
	role := os.Getenv(childRole)
	if role == "" {
		os.Exit(m.Run())
	}
	if role == "full-disk" {
		// More than an archive of the fixture, and less than its snapshot.
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 4096, Max: 4096}); err != nil {
			panic(err)
		}
	}
	h := home{release.Store{Home: os.Args[1]}}
	fmt.Println("started")
	for {
		for _, dir := range os.Args[2:] {
			if _, err := Update(context.Background(), h.options(UpdateOptions{OfflineDir: dir})); err != nil {
				fmt.Println(err)
				os.Exit(1)
			}
		}
		if role != "forever" {
			os.Exit(0)
		}
	}
}

func child(t *testing.T, role string, h home, releases ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), must(os.Executable()), append([]string{h.Home}, releases...)...)
	cmd.Env = append(os.Environ(), childRole+"="+role)
	return cmd
}

func TestAFullDisk(t *testing.T) {
	h := newHome(t)
	h.update(t, UpdateOptions{OfflineDir: buildRelease(t, 3, day, nil)}, Installed)
	before := contents(t, h.Home)
	output, err := child(t, "full-disk", h, buildRelease(t, 20, 0, nil)).Output()
	if err == nil || !strings.Contains(string(output), syscall.EFBIG.Error()) {
		t.Errorf("got %v: %s", err, output)
	}
	if h.wantAnswer(t, 3); !maps.Equal(before, contents(t, h.Home)) {
		t.Error("the data folder changed")
	}
}

func TestKilledAt200RandomMoments(t *testing.T) {
	key, trusted := newKey(t)
	h := newHome(t)
	// With three, every update adds a snapshot and prunes another.
	releases := []string{buildRelease(t, 3, day, key), buildRelease(t, 4, day, key), buildRelease(t, 5, day, key)}
	started := time.Now()
	for _, dir := range releases {
		h.update(t, UpdateOptions{OfflineDir: dir, Given: Settings{PublicKeys: trusted}}, Installed)
	}
	cycle, tidy := min(time.Since(started), 100*time.Millisecond), contents(t, h.Home)

	random, answers, interrupted := rand.New(rand.NewPCG(1, 2)), map[int]int{}, 0
	for range 200 {
		afterActive := must(h.answer()) - 2
		cmd := child(t, "forever", h, slices.Concat(releases[afterActive:], releases[:afterActive])...)
		output := bufio.NewReader(must(cmd.StdoutPipe()))
		ok(t, cmd.Start())
		must(output.ReadString('\n'))
		time.Sleep(time.Duration(random.Int64N(int64(cycle))))
		ok(t, cmd.Process.Kill())
		if failure, _ := output.ReadString('\n'); failure != "" {
			t.Fatalf("an update after a killed one failed: %s", failure)
		}
		_ = cmd.Wait()

		got, err := h.answer()
		status := must(h.Status(release.OpenOptions{Now: testNow}))
		if err != nil || got < 3 || status.Integrity != release.Verified || len(must(LoadSettings(h.Home)).PublicKeys) != 1 {
			t.Fatalf("after a kill: %d advisories, %v, %s", got, err, status.Integrity)
		}
		if answers[got]++; len(contents(t, h.Home)) > len(tidy) {
			interrupted++
		}
	}
	t.Logf("answers %v; %d kills left something to tidy", answers, interrupted)
	if interrupted == 0 {
		t.Error("no kill fell inside an update")
	}
	for _, dir := range releases {
		ok(t, h.try(t, UpdateOptions{OfflineDir: dir}))
	}
	if after := contents(t, h.Home); !maps.Equal(after, tidy) {
		t.Errorf("later updates left %v", slices.Sorted(maps.Keys(after)))
	}
}
