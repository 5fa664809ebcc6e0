package live_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/vulngraph/vulngraph/internal/diag"
	"github.com/vulngraph/vulngraph/internal/live"
	"github.com/vulngraph/vulngraph/internal/testkit"
)

// routes maps a request's path and query, as sent, to its reply. Any other gets 404.
type routes map[string]http.HandlerFunc

// replay stands in for every service at once, so no test can reach a real one.
type replay struct {
	*live.Client
	host string

	mutex    sync.Mutex
	requests []string
}

func serve(t *testing.T, options live.Options, replies routes) *replay {
	t.Helper()
	r := &replay{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.mutex.Lock()
		r.requests = append(r.requests, request.RequestURI)
		r.mutex.Unlock()
		for name := range request.Header {
			if !strings.Contains(" Accept Accept-Encoding User-Agent ", " "+name+" ") {
				t.Errorf("the header %s was sent", name)
			}
		}
		if reply, ok := replies[request.RequestURI]; ok {
			reply(w, request)
		} else if reply, ok := replies["*"]; ok {
			reply(w, request)
		} else {
			http.NotFound(w, request)
		}
	}))
	t.Cleanup(server.Close)
	r.host = server.Listener.Addr().String()
	_, hasRegistry := replies["npm registry"]
	options.Getenv = func(name string) string {
		if !strings.HasPrefix(name, "VULNGRAPH_") || !strings.HasSuffix(name, "_API") {
			t.Errorf("the variable %s was read", name)
		}
		if name == "VULNGRAPH_NPM_API" && !hasRegistry {
			return ""
		}
		return server.URL + "/"
	}
	var err error
	if r.Client, err = live.New(options); err != nil {
		t.Fatal(err)
	}
	return r
}

func (r *replay) count() int {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return len(r.requests)
}

func sample(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(testkit.Corpus(t, "feeds", "api-samples", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// reply answers with a status, a body and pairs of header name and value.
func reply(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func ok(body string, header ...string) http.HandlerFunc { return reply(http.StatusOK, body, header...) }

func hang(_ http.ResponseWriter, request *http.Request) { <-request.Context().Done() }

const brief = 50 * time.Millisecond

func wantError(t *testing.T, err error, code diag.Code, parts ...string) {
	t.Helper()
	if !diag.Is(err, code) || diag.Describe(err).Hint == "" {
		t.Fatalf("got %v, want a %s error with a hint", err, code)
	}
	wantText(t, err.Error(), parts...)
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}
