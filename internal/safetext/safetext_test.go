package safetext

import "testing"

func TestLine(t *testing.T) {
	for text, want := range map[string]string{
		"plain":                  "plain",
		" a\r\n\tb\u2028c ":      "a b c",
		"\x1b[2Jred\u009b":       "[2Jred",
		"a\u202eb\U000e0041\x00": "ab",
		"bad\xffbyte":            "bad\ufffdbyte",
		"éééééééééé":             "éééééééééé",
		"ééééééééééé":            "ééééééééé…",
	} {
		if got := Line(text, 10); got != want {
			t.Errorf("Line(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestBlock(t *testing.T) {
	if got := Block("\na\r\n\tb\x1b\u200b\n", 10); got != "a\n\tb" {
		t.Errorf("got %q", got)
	}
}
