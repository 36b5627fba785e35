package decode

import "bytes"

// A DepthGuard finds over-deep nesting in a body that is still arriving, so
// that the rest of it need not be read. The zero value is ready to use.
type DepthGuard struct {
	glanced  int // bytes that unclosed is of
	unclosed int
	counted  int // bytes in which openers were counted
	openers  int
	followed int // bytes in which depth was followed
	depth    int
	quotes   stringTracker
}

// Glance is Check for text that a decoder will read anyway. It looks closely only
// while openers outnumber closers by too many, and so can miss a deep value.
func (g *DepthGuard) Glance(body []byte) error {
	fresh := body[g.glanced:]
	g.glanced = len(body)
	g.unclosed += countEither(fresh, '[', '{') - countEither(fresh, ']', '}')
	if g.unclosed <= MaxDepth {
		return nil
	}
	return g.Check(body)
}

func countEither(text []byte, a, b byte) int {
	return bytes.Count(text, []byte{a}) + bytes.Count(text, []byte{b})
}

// Check takes all of the body that has arrived, each time more has.
func (g *DepthGuard) Check(body []byte) error {
	// Counting is far quicker than following, and is enough for most bodies.
	if g.openers <= MaxDepth {
		fresh := body[g.counted:]
		g.counted = len(body)
		g.openers += countEither(fresh, '[', '{')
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
