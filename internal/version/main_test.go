package version_test

import (
	"testing"

	"github.com/vulngraph/vulngraph/internal/testkit"
)

func TestMain(m *testing.M) { testkit.RunSeeded(m) }
