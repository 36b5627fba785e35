package decode

import (
	"fmt"
	"unicode/utf8"
)

// MaxDepth is the deepest nesting of objects and arrays in a body.
const MaxDepth = 1000

// A scanner checks and walks JSON text that is valid UTF-8. It rewrites only
// bytes that it has passed, which is why it counts lines as it goes.
type scanner struct {
	text      []byte
	pos       int
	depth     int
	line      int // lines passed
	lineStart int
	sawSpace  bool
	byLine    bool // text ends where the present line does
}

// peek skips white space and returns the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	if s.pos < len(s.text) && s.text[s.pos] > ' ' {
		return s.text[s.pos]
	}
	return s.peekPastSpace()
}

func (s *scanner) peekPastSpace() byte {
	for ; s.pos < len(s.text); s.pos++ {
		switch c := s.text[s.pos]; c {
		case '\n':
			s.line, s.lineStart = s.line+1, s.pos+1
			s.sawSpace = true
		case ' ', '\t', '\r':
			s.sawSpace = true
		default:
			return c
		}
	}
	return 0
}

// enter steps into the object or array at the cursor, and reports whether it
// has a first element.
func (s *scanner) enter(closer byte) (more bool, err error) {
	if s.depth++; s.depth > MaxDepth {
		return false, tooDeep(s.pos)
	}
	s.pos++
	if s.peek() == closer {
		s.pos++
		s.depth--
		return false, nil
	}
	return true, nil
}

// next steps past the comma or closer after an element, and reports whether
// another element follows.
func (s *scanner) next(closer byte) (more bool, err error) {
	switch s.peek() {
	case ',':
		s.pos++
		if s.peek() == closer {
			return false, s.syntaxError("JSON allows no comma before the closing " + string(closer))
		}
		return true, nil
	case closer:
		s.pos++
		s.depth--
		return false, nil
	}
	return false, s.unexpected("a comma or " + string(closer))
}

// memberName steps past a member's name and colon.
func (s *scanner) memberName() (rawString, error) {
	if s.peek() != '"' {
		return rawString{}, s.unexpected("a field name in double quotes")
	}
	name, err := s.string()
	if err != nil {
		return name, err
	}
	if s.peek() != ':' {
		return name, s.unexpected("a colon")
	}
	s.pos++
	return name, nil
}

// value steps past any value and returns its text, less the white space
// between tokens.
func (s *scanner) value() ([]byte, error) {
	s.peek()
	start := s.pos
	s.sawSpace = false
	if err := s.skipValue(); err != nil {
		return nil, err
	}
	text := s.text[start:s.pos:s.pos]
	if s.sawSpace {
		text = compact(text)
	}
	return text, nil
}

func (s *scanner) skipValue() error {
	switch c := s.peek(); {
	case c == '"':
		_, err := s.string()
		return err
	case c == '{':
		return s.skipContainer('}')
	case c == '[':
		return s.skipContainer(']')
	case c == '-' || isDigit(c):
		return s.skipNumber()
	case s.skipWord("true"), s.skipWord("false"), s.skipWord("null"):
		return nil
	}
	return s.unexpected("a value")
}

func (s *scanner) skipContainer(closer byte) error {
	more, err := s.enter(closer)
	for ; more; more, err = s.next(closer) {
		if closer == '}' {
			if _, err := s.memberName(); err != nil {
				return err
			}
		}
		if err := s.skipValue(); err != nil {
			return err
		}
	}
	return err
}

// skipNull steps past a null, if that is what comes next.
func (s *scanner) skipNull() bool {
	return s.peek() == 'n' && s.skipWord("null")
}

func (s *scanner) skipWord(word string) bool {
	end := s.pos + len(word)
	if end > len(s.text) || string(s.text[s.pos:end]) != word {
		return false
	}
	s.pos = end
	return true
}

func (s *scanner) skipByte(c byte) bool {
	if s.pos < len(s.text) && s.text[s.pos] == c {
		s.pos++
		return true
	}
	return false
}

func (s *scanner) skipDigits() bool {
	start := s.pos
	for s.pos < len(s.text) && isDigit(s.text[s.pos]) {
		s.pos++
	}
	return s.pos > start
}

func (s *scanner) skipNumber() error {
	s.skipByte('-')
	if s.skipByte('0') {
		if s.pos < len(s.text) && isDigit(s.text[s.pos]) {
			return s.syntaxError("a number cannot start with 0; to keep the zeros, send it as a string")
		}
	} else if !s.skipDigits() {
		return s.unexpected("a digit")
	}
	if s.skipByte('.') && !s.skipDigits() {
		return s.unexpected("a digit")
	}
	if s.skipByte('e') || s.skipByte('E') {
		_ = s.skipByte('+') || s.skipByte('-')
		if !s.skipDigits() {
			return s.unexpected("a digit")
		}
	}
	return nil
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// compact removes, in place, the white space between the tokens of valid JSON.
func compact(text []byte) []byte {
	out := text[:0]
	var quotes stringTracker
	for _, c := range text {
		if quotes.inString(c) || c > ' ' {
			out = append(out, c)
		}
	}
	return out
}

// A stringTracker follows JSON text a byte at a time.
type stringTracker struct{ open, escaped bool }

// inString reports whether c, the next byte, is part of a string or its quotes.
func (t *stringTracker) inString(c byte) bool {
	switch {
	case t.escaped:
		t.escaped = false
	case c == '"':
		t.open = !t.open
	case t.open:
		t.escaped = c == '\\'
	default:
		return false
	}
	return true
}

func (s *scanner) syntaxError(problem string) error {
	return invalidf("invalid JSON at %s: %s", position(s.line, s.pos-s.lineStart, s.pos), problem)
}

func (s *scanner) unexpected(wanted string) error {
	if s.pos >= len(s.text) && s.byLine {
		return s.syntaxError("the line ends where " + wanted + " should be; NDJSON has one whole JSON value on each line")
	}
	if s.pos >= len(s.text) {
		return s.syntaxError("the body ends where " + wanted + " should be; send all of it")
	}
	found, _ := utf8.DecodeRune(s.text[s.pos:])
	return s.syntaxError(fmt.Sprintf("found %q where %s should be%s", found, wanted, hintFor(found)))
}

func hintFor(found rune) string {
	switch found {
	case '\'', '“', '”', '‘', '’':
		return "; JSON strings take straight double quotes"
	case '/', '#':
		return "; JSON has no comments"
	case 'T', 'F', 'N', 'I':
		return "; JSON has true, false and null in lower case, and no NaN or Infinity"
	case '\u00a0', '\u200b', '\ufeff':
		return "; remove this invisible character"
	case 0:
		return "; if the body is UTF-16, start it with a byte-order mark or send UTF-8"
	}
	return ""
}
