package access

import "strings"

// A pattern is the literal parts between its stars.
type pattern []string

func newPattern(text string) pattern { return strings.Split(text, "*") }

func newPatterns(texts []string) []pattern {
	patterns := make([]pattern, len(texts))
	for i, text := range texts {
		patterns[i] = newPattern(text)
	}
	return patterns
}

// matches never backtracks: the earliest place for a part leaves the most room
// for the rest.
func (p pattern) matches(name string) bool {
	if len(p) == 1 {
		return name == p[0]
	}
	rest, found := strings.CutPrefix(name, p[0])
	for i := 1; found && i < len(p)-1; i++ {
		_, rest, found = strings.Cut(rest, p[i])
	}
	return found && strings.HasSuffix(rest, p[len(p)-1])
}

func anyMatches(patterns []pattern, name string) bool {
	for _, p := range patterns {
		if p.matches(name) {
			return true
		}
	}
	return false
}
