package decode

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"math/bits"
	"regexp"
	"unicode/utf16"
	"unicode/utf8"
)

// A rawString is the checked text between a JSON string's quotes.
type rawString struct {
	text    []byte
	escaped bool
}

// endsPlainRun marks the bytes that a string cannot hold as they are.
var endsPlainRun = func() (table [256]bool) {
	for c := range table {
		table[c] = c < ' ' || c == '"' || c == '\\'
	}
	return table
}()

// endOfPlainRun returns the index of the first such byte from i on, or len(text).
func endOfPlainRun(text []byte, i int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; i+8 <= len(text); i += 8 {
		// Subtracting sets the high bit of each byte that was smaller. A borrow can
		// mark later bytes too, but never an earlier one.
		word := binary.LittleEndian.Uint64(text[i:])
		found := ((word - ones*' ') | ((word ^ ones*'"') - ones) | ((word ^ ones*'\\') - ones)) &^ word & highs
		if found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(text) && !endsPlainRun[text[i]] {
		i++
	}
	return i
}

// string steps past the string at the cursor.
func (s *scanner) string() (rawString, error) {
	text, start, escaped := s.text, s.pos+1, false
	for i := start; ; {
		i = endOfPlainRun(text, i)
		s.pos = i
		switch {
		case i == len(text):
			return rawString{}, s.unexpected("a closing quote")
		case text[i] == '"':
			s.pos++
			return rawString{text[start:i:i], escaped}, nil
		case text[i] != '\\':
			return rawString{}, s.syntaxError(`a string holds a line break or other control character; escape it (\n, \t) or close the quote`)
		}
		length := escapeLength(text[i:])
		if length == 0 {
			if cutEscape.Match(text[i:]) {
				s.pos = len(text)
				return rawString{}, s.unexpected("the rest of an escape")
			}
			return rawString{}, s.syntaxError(`a string holds an unknown escape; write a backslash as \\`)
		}
		i, escaped = i+length, true
	}
}

// cutEscape matches an escape that the end of the text has cut short.
var cutEscape = regexp.MustCompile(`^\\(u[[:xdigit:]]{0,3})?$`)

// unescaped maps the letter after a backslash to the byte it stands for.
var unescaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// escapeLength is the length of the escape that text starts with, or 0.
func escapeLength(text []byte) int {
	if len(text) >= 2 && unescaped[text[1]] != 0 {
		return 2
	}
	if codeUnit(text) >= 0 {
		return 6
	}
	return 0
}

// codeUnit is the value of the \uXXXX that text starts with, or -1.
func codeUnit(text []byte) rune {
	if len(text) < 6 || text[0] != '\\' || text[1] != 'u' {
		return -1
	}
	var unit rune
	for _, c := range text[2:6] {
		switch lower := c | 0x20; {
		case isDigit(c):
			unit = unit<<4 | rune(c-'0')
		case 'a' <= lower && lower <= 'f':
			unit = unit<<4 | rune(lower-'a'+10)
		default:
			return -1
		}
	}
	return unit
}

var errLoneSurrogate = errors.New(`holds half of a surrogate pair (\ud800 to \udfff), which has no UTF-8 form; send the whole character, or the bytes as base64`)

// bytes resolves the escapes in place, so it may be called once. The result
// is never nil.
func (r rawString) bytes() ([]byte, error) {
	if !r.escaped {
		return r.text, nil
	}
	out, rest := r.text[:0], r.text
	for {
		plain := bytes.IndexByte(rest, '\\')
		if plain < 0 {
			return append(out, rest...), nil
		}
		out, rest = append(out, rest[:plain]...), rest[plain:]
		char := codeUnit(rest)
		if char < 0 {
			out, rest = append(out, unescaped[rest[1]]), rest[2:]
			continue
		}
		rest = rest[6:]
		if utf16.IsSurrogate(char) {
			if char = utf16.DecodeRune(char, codeUnit(rest)); char == utf8.RuneError {
				return nil, errLoneSurrogate
			}
			rest = rest[6:]
		}
		out = utf8.AppendRune(out, char)
	}
}

var errNotBase64 = errors.New("is not base64; encode the bytes with the standard or the URL-safe alphabet")

// fromBase64 decodes in place. It takes either alphabet, with or without
// padding and line breaks. The result is never nil.
func fromBase64(text []byte) ([]byte, error) {
	encoding := base64.StdEncoding
	if bytes.IndexByte(text, '-') >= 0 || bytes.IndexByte(text, '_') >= 0 {
		encoding = base64.URLEncoding
	}
	if bytes.IndexByte(text, '=') < 0 {
		encoding = encoding.WithPadding(base64.NoPadding)
	}
	// encoding/base64 does not promise to decode a buffer onto itself.
	decoded, err := encoding.AppendDecode(nil, text)
	if err != nil {
		return nil, errNotBase64
	}
	return append(text[:0], decoded...), nil
}
