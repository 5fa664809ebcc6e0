package examples_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/vulngraph/vulngraph/internal/cli"
	"github.com/vulngraph/vulngraph/internal/demo"
	"github.com/vulngraph/vulngraph/internal/testkit"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"vulngraph": func() { os.Exit(cli.Run(context.Background(), cli.ProcessEnv())) }})
}

// TestHarness runs harness.py against the real command and the demo's sample.
func TestHarness(t *testing.T) {
	// A version manager's shim would not work in a script's bare environment.
	python, err := exec.Command("python3", "-c", "import sys; print(sys.executable)").Output()
	if err != nil {
		testkit.Unavailable(t, "python3")
	}
	testscript.Run(t, testscript.Params{Dir: "testdata", Setup: func(env *testscript.Env) error {
		env.Setenv("PYTHON", strings.TrimSpace(string(python)))
		env.Setenv("HARNESS", filepath.Join(testkit.ModuleRoot(t), "examples", "harness.py"))
		env.Setenv("VULNGRAPH_HOME", filepath.Join(env.WorkDir, ".data"))
		env.Setenv("AS_OF", time.Now().Add(-48*time.Hour).Format(time.RFC3339))
		sources, err := demo.Sources()
		if err != nil {
			return err
		}
		return os.CopyFS(filepath.Join(env.WorkDir, "sources"), sources)
	}})
}
