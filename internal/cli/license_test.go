package cli

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestModelScripts runs testdata/model/*.txtar. The chat API at $SERVER/VERDICT
// gives that verdict, whatever it is asked.
func TestModelScripts(t *testing.T) {
	chat := http.NewServeMux()
	chat.HandleFunc("POST /{verdict}/chat/completions", func(w http.ResponseWriter, r *http.Request) {
		answer := fmt.Sprintf(`{"clause":"","reasoning":"It seems so.","policy_id":"copyleft","verdict":%q}`, r.PathValue("verdict"))
		_, _ = fmt.Fprintf(w, `{"choices":[{"message":{"content":%q}}]}`, answer)
	})
	testscript.Run(t, testscript.Params{
		Dir: "testdata/model",
		Setup: func(env *testscript.Env) error {
			server := httptest.NewServer(chat)
			env.Defer(server.Close)
			env.Setenv("SERVER", server.URL)
			env.Setenv("VULNGRAPH_HOME", env.WorkDir+"/.data")
			env.Setenv("VULNGRAPH_CACHE", env.WorkDir+"/.cache")
			env.Setenv("TEST_NOW", "2026-03-01T12:00:00Z")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": expectStatus, "install": installSample},
	})
}
