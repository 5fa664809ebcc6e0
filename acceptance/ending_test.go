//go:build unix

package acceptance

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestClosedPipeEndsQuietly(t *testing.T) {
	m := newMachine(t).withSample()
	got := m.run(`seq -f 'npm:lodash@4.17.%g' 20000 | vulngraph --json check - | head -c 1`)
	if got.stdout != "{" || got.stderr != "" || got.status != 128+int(syscall.SIGPIPE) {
		t.Errorf("%+v", got)
	}
}

func TestFullOutputIsAFailure(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("this system has no /dev/full")
	}
	newMachine(t).withSample().expect(1, "vulngraph check . > /dev/full", "WRITE_FAILED")
}

func TestInterruptedUpdateKeepsTheData(t *testing.T) {
	m := newMachine(t).withSample()
	asked := make(chan struct{}, 100)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		asked <- struct{}{}
		<-r.Context().Done()
	}))
	defer server.Close()
	var stderr bytes.Buffer
	update := m.command("exec vulngraph update --mirror " + server.URL)
	update.Stderr = &stderr
	must(t, update.Start())
	<-asked
	must(t, update.Process.Signal(os.Interrupt))
	if err := update.Wait(); err == nil || !strings.Contains(stderr.String(), "error[INTERRUPTED]") {
		t.Errorf("%v: %s", err, &stderr)
	}
	m.expect(0, "vulngraph CVE-2024-4577", "actively-exploited")
}
