package decode

import "bytes"

// A DepthGuard finds over-deep nesting in a body that is still arriving, so
// that the rest of it need not be read. The zero value is ready to use.
type DepthGuard struct {
	counted  int // bytes in which openers were counted
	openers  int
	followed int // bytes in which depth was followed
	depth    int
	quotes   stringTracker
}

// Check takes all of the body that has arrived, each time more has.
func (g *DepthGuard) Check(body []byte) error {
	// Counting is far quicker than following, and is enough for most bodies.
	if g.openers <= MaxDepth {
		fresh := body[g.counted:]
		g.counted = len(body)
		g.openers += bytes.Count(fresh, []byte("[")) + bytes.Count(fresh, []byte("{"))
		if g.openers <= MaxDepth {
			return nil
		}
	}
	for ; g.followed < len(body); g.followed++ {
		switch c := body[g.followed]; {
		case g.quotes.inString(c):
		case c == '[' || c == '{':
			if g.depth++; g.depth > MaxDepth {
				return tooDeep(g.followed)
			}
		case c == ']' || c == '}':
			g.depth--
		}
	}
	return nil
}
