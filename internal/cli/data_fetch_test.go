package cli

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestFetchScripts runs testdata/fetch/*.txtar, in which $MIRROR serves the
// folder "mirror", and `age FILE TIME` sets what it gives as Last-Modified.
func TestFetchScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/fetch",
		Setup: func(env *testscript.Env) error {
			mirror := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(env.WorkDir, "mirror"))))
			env.Defer(mirror.Close)
			env.Setenv("MIRROR", mirror.URL)
			return setUpScript(env)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": expectStatus,
			"zip":    zipFolder,
			"age": func(ts *testscript.TestScript, _ bool, args []string) {
				modified, err := time.Parse(time.RFC3339, args[1])
				ts.Check(err)
				ts.Check(os.Chtimes(ts.MkAbs(args[0]), modified, modified))
			},
		},
	})
}
