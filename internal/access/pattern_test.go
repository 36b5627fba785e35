package access

import (
	"regexp"
	"strings"
	"testing"
)

// words lists every string of up to longest of the letters.
func words(letters string, longest int) []string {
	all := []string{""}
	for i := 0; len(all[i]) < longest; i++ {
		for _, letter := range letters {
			all = append(all, all[i]+string(letter))
		}
	}
	return all
}

func TestPatternsAgreeWithRegularExpressions(t *testing.T) {
	names := words("a.", 6)
	for _, text := range words("a.?*", 5) {
		reference := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(text), `\*`, ".*") + "$")
		for _, name := range names {
			if got := newPattern(text).matches(name); got != reference.MatchString(name) {
				t.Fatalf("%q on %q gives %v", text, name, got)
			}
		}
	}
}
