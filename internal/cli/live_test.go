package cli

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestLiveScripts runs testdata/live/*.txtar. One loopback server stands in for
// every service: it serves the folder "api", and the command `requests` prints
// what it was asked since the last time. A file that holds only 429 is throttled.
func TestLiveScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/live",
		Setup: func(env *testscript.Env) error {
			api := &standIn{dir: filepath.Join(env.WorkDir, "api")}
			server := httptest.NewServer(api)
			env.Defer(server.Close)
			env.Values["api"] = api
			for name := range strings.FieldsSeq("OSV GITHUB NVD DEPSDEV PACKAGIST PUB") {
				env.Setenv("VULNGRAPH_"+name+"_API", server.URL+"/"+strings.ToLower(name))
			}
			return setUpScript(env)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": expectStatus,
			"zip":    zipFolder,
			"requests": func(ts *testscript.TestScript, _ bool, _ []string) {
				fmt.Fprint(ts.Stdout(), ts.Value("api").(*standIn).takeLog())
			},
		},
	})
}

type standIn struct {
	dir string

	mutex sync.Mutex
	log   string
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	s.mutex.Lock()
	s.log += request.RequestURI + "\n"
	s.mutex.Unlock()
	switch body, err := os.ReadFile(filepath.Join(s.dir, filepath.FromSlash(request.URL.Path))); {
	case err != nil:
		http.NotFound(w, request)
	case string(body) == "429\n":
		w.WriteHeader(http.StatusTooManyRequests)
	default:
		_, _ = w.Write(body)
	}
}

func (s *standIn) takeLog() (log string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	log, s.log = s.log, ""
	return log
}
