package decode

import (
	"regexp"
	"strings"
	"testing"
)

func FuzzIdempotencyKey(f *testing.F) {
	for _, seed := range []string{"k", `"k"`, `" k "`, `a"b`, `"a\"b\\"`, `"a\b"`, `"a\`, `"a"b`, `"k";p=1`, `"`, `""`, " ", "é", "a\tb", "\x7f",
		strings.Repeat("k", LongestKey), strings.Repeat("k", LongestKey+1), `"` + strings.Repeat(`\\`, LongestKey) + `"`} {
		f.Add(seed)
	}
	bare, quoted, escape := regexp.MustCompile(`^[ !#-~][ -~]*$`), regexp.MustCompile(`^"((?:[ !#-\[\]-~]|\\["\\])*)"$`), regexp.MustCompile(`\\(.)`)
	f.Fuzz(func(t *testing.T, header string) {
		want := bare.FindString(header)
		if match := quoted.FindStringSubmatch(header); match != nil {
			want = escape.ReplaceAllString(match[1], "$1")
		}
		key, err := IdempotencyKey([]string{header})
		if strings.Trim(want, " ") == "" || len(want) > LongestKey {
			expectInvalid(t, err, "Idempotency-Key")
		} else if err != nil || key != want {
			t.Errorf("%q gave %q (%v), want %q", header, key, err, want)
		}
	})
}
