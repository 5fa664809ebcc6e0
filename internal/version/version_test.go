package version_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/vulngraph/vulngraph/internal/version"
)

func mustParse(t testing.TB, scheme version.Scheme, text string) version.Version {
	t.Helper()
	v, err := scheme.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestTables(t *testing.T) {
	reasons := map[string]error{
		"range": version.ErrRange, "moving": version.ErrMoving, "commit": version.ErrCommit,
		"variable": version.ErrVariable, "syntax": version.ErrSyntax,
	}
	eachLine(t, "testdata/*.txt", func(scheme version.Scheme, line string) {
		fields := strings.Fields(line)
		if fields[0] != "!" {
			if err := checkChain(t, scheme, line); err != nil {
				t.Error(err)
			}
			return
		}
		for _, text := range fields[2:] {
			if _, err := scheme.Parse(text); err == nil || !errors.Is(err, reasons[fields[1]]) {
				t.Errorf("scheme %d: %s gave %v, want %s", scheme, text, err, fields[1])
			}
		}
	})
}

func TestEverySchemeRefuses(t *testing.T) {
	for name, scheme := range schemes {
		for text, want := range map[string]error{
			"": version.ErrEmpty, " ": version.ErrEmpty, "1 - 2": version.ErrRange, "1\x1b": version.ErrSyntax,
			strings.Repeat("1", version.MaxLength+1): version.ErrTooLong,
		} {
			if _, err := scheme.Parse(text); !errors.Is(err, want) {
				t.Errorf("%s: %q gave %v, want %v", name, text, err, want)
			}
		}
	}
	if _, err := version.Unordered.Parse("1.0.0"); err == nil {
		t.Error("Unordered parsed a version")
	}
}

func TestTraits(t *testing.T) {
	for _, c := range []struct {
		scheme                     version.Scheme
		release, prerelease, odder string
	}{
		{version.SemVer, "1.0.0 v2.0.0+incompatible", "1.0.0-0 v0.0.0-20200101000000-abcdefabcdef", ""},
		{version.PyPI, "1.0 1.0.post1 1.0+dev", "1.0a1 1.0.dev1 1.0.post1.dev1", "0.9-stable trunk"},
		{version.Maven, "1.0.Final 32.0-jre 1.0-sp1", "1.0-M1 1.0.CR1 1.0-SNAPSHOT 1.0-preview", "r09 v1.0"},
		{version.RubyGems, "1.0.0.1", "1.0.0.rc1 1.0-1", ""},
		{version.Packagist, "v1.0.0 1.0.0-p1", "1.0.0-RC1 1.0.0-dev", ""},
	} {
		for text := range strings.FieldsSeq(c.release + " " + c.prerelease + " " + c.odder) {
			v := mustParse(t, c.scheme, text)
			if v.String() != text || v.Prerelease() != slices.Contains(strings.Fields(c.prerelease), text) ||
				v.Legacy() != slices.Contains(strings.Fields(c.odder), text) {
				t.Errorf("%s: prerelease %t, legacy %t", v, v.Prerelease(), v.Legacy())
			}
		}
	}
}

func TestSteps(t *testing.T) {
	for _, c := range []struct {
		from, to string
		step     version.Step
		sameLine bool
	}{
		{"1.2.3", "v1.2.4", version.Patch, true},
		{"1.2", "1.2.0.1", version.Patch, true},
		{"1.2rc1", "1.2", version.Patch, true},
		{"1.2.3", "1.10", version.Minor, true},
		{"0.2.3", "0.2.9", version.Patch, true},
		{"0.2.3", "0.3.0", version.Minor, false},
		{"1.9", "2.0", version.Major, false},
		{"1.0", "1!1.0", version.Major, false},
	} {
		from, to := mustParse(t, version.PyPI, c.from), mustParse(t, version.PyPI, c.to)
		if step, same := version.StepBetween(from, to), version.SameLine(from, to); step != c.step || same != c.sameLine {
			t.Errorf("%s to %s: %s, same line %t", from, to, step, same)
		}
	}
}

// Maven's order is not transitive where dots and hyphens mix after the release
// numbers (see its table), so there each suffix starts with a hyphen.
func TestOrdersAreTotal(t *testing.T) {
	numbers := rapid.SampledFrom([]string{"0", "0", "1", "01", "2", "10", "99999999999999999999"})
	for name, scheme := range schemes {
		suffixes := strings.Fields("-alpha -a1 -beta.2 -RC1 -rc -1 -p1 -sp -dev -SNAPSHOT .0 .1 .a .post1 .dev0 b2 +1 +a -0 -final")
		if scheme == version.Maven {
			suffixes = strings.Fields("-sp -sp2 -jre -1 -2 -0 -final")
		}
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			var versions []version.Version
			for range 24 {
				text := strings.Join(rapid.SliceOfN(numbers, 1, 3).Draw(t, "release"), ".") +
					strings.Join(rapid.SliceOfN(rapid.SampledFrom(suffixes), 0, 2).Draw(t, "suffix"), "")
				if scheme == version.Maven {
					text += rapid.SampledFrom([]string{"", "-alpha", "-M1", "-rc-1", "-SNAPSHOT"}).Draw(t, "prerelease")
				}
				if v, err := scheme.Parse(text); err == nil {
					versions = append(versions, v)
				}
			}
			// An order is total exactly if sorting leaves every pair in rank order.
			slices.SortFunc(versions, version.Compare)
			for i, a := range versions {
				want := 0
				for j := i; j < len(versions); j++ {
					if j > i && version.Compare(versions[j-1], versions[j]) != 0 {
						want = -1
					}
					if b := versions[j]; version.Compare(a, b) != want || version.Compare(b, a) != -want {
						t.Fatalf("%s against %s in %s", a, b, versions)
					}
				}
			}
		}))
	}
}

func FuzzParse(f *testing.F) {
	f.Add("1.2.3-rc.1+build", "v1!2.post3_x")
	f.Fuzz(func(t *testing.T, first, second string) {
		for name, scheme := range schemes {
			a, errA := scheme.Parse(first)
			b, errB := scheme.Parse(second)
			if errA != nil || errB != nil {
				continue
			}
			if version.Compare(a, b) != -version.Compare(b, a) || version.StepBetween(a, b) != version.StepBetween(b, a) {
				t.Errorf("%s: %q and %q compare differently each way", name, first, second)
			}
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for name, scheme := range schemes {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := scheme.Parse("12.4.18-rc1"); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
