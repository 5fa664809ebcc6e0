package cvss

import "testing"

func TestScore(t *testing.T) {
	for _, test := range []struct {
		vector, version string
		score           float64
	}{
		{"CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:H/VI:H/VA:H/SC:N/SI:N/SA:N", "4.0", 9.3},
		{"CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H/E:U", "3.1", 9.8},
		{"CVSS:3.0/AV:N/AC:L/PR:N/UI:N/S:U/C:N/I:N/A:H", "3.0", 7.5},
		{"AV:N/AC:L/Au:N/C:P/I:N/A:N", "2.0", 5},
		{"CVSS:3.1/AV:N", "", 0},
		{"", "", 0},
	} {
		if version, score := Score(test.vector); version != test.version || score != test.score {
			t.Errorf("%q: %s %v, want %s %v", test.vector, version, score, test.version, test.score)
		}
	}
}
