package testkit

import (
	"flag"
	"log"
	"testing"
)

// RunSeeded is the TestMain of a package with property tests. -rapid.seed still overrides the seed.
func RunSeeded(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		log.Fatal(err)
	}
	m.Run()
}
