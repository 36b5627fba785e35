package decode

import (
	"strings"
	"testing"
)

func TestQuote(t *testing.T) {
	long := strings.Repeat("a", 63)
	for _, test := range []struct{ text, want string }{
		{"é\n\xff", `"é\n\xff"`},
		{long + "b", `"` + long + `b"`},
		{long + "bc", `"` + long + `b"...`},
		{long + "é", `"` + long + `"...`},
		{strings.Repeat("\x80", 99), `"` + strings.Repeat(`\x80`, 60) + `"...`},
	} {
		if got := Quote(test.text); got != test.want {
			t.Errorf("Quote(%q) = %s, want %s", test.text, got, test.want)
		}
	}
}
