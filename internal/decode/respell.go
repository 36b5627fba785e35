package decode

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// Confluent's proxy and Strimzi's bridge parse JSON data and write it again with
// Jackson 2. A key's bytes choose its partition, so their routes spell JSON as
// Jackson does.

const (
	// memberCost is the memory for each member of an object that has many.
	memberCost, fewMembers = 96, 16
	// mostMoves is how often a body's size may be copied to drop repeated members.
	mostMoves = 8
)

// A respelling is the room in which values are written again.
type respelling struct {
	out     []byte
	counted int // of out's size, against the limits
	members []spelledMember
	moved   int
}

// A spelledMember is where a member and its value start in out, and where it ends.
type spelledMember struct{ name, value, end int }

// respelled steps past a value, and returns it as Jackson would write it.
func (d *decoder) respelled() ([]byte, error) {
	d.peek()
	r, start := &d.respelling, d.pos
	r.out = r.out[:0]
	if err := d.respell(); err != nil {
		return nil, err
	}
	if len(r.out) <= d.pos-start {
		return append(d.text[start:start:d.pos], r.out...), nil
	}
	return bytes.Clone(r.out), d.spend(int64(len(r.out)))
}

func (d *decoder) respell() (err error) {
	r := &d.respelling
	switch d.peek() {
	case '{':
		err = d.respellObject()
	case '[':
		err = d.respellArray()
	case '"':
		var text rawString
		text, err = d.string()
		r.out = appendRespelledString(r.out, text)
	default:
		start := d.pos
		if err = d.skipValue(); err == nil {
			r.out, err = appendRespelledWord(r.out, d.text[start:d.pos])
		}
	}
	if grown := cap(r.out) - r.counted; err == nil && grown > 0 {
		r.counted, err = cap(r.out), d.spend(int64(grown))
	}
	return err
}

func (d *decoder) respellArray() error {
	r := &d.respelling
	r.out = append(r.out, '[')
	more, err := d.enter(']')
	for more {
		if err := d.respell(); err != nil {
			return err
		}
		if more, err = d.next(']'); more {
			r.out = append(r.out, ',')
		}
	}
	r.out = append(r.out, ']')
	return err
}

func (d *decoder) respellObject() error {
	r := &d.respelling
	r.out = append(r.out, '{')
	first := len(r.members)
	more, err := d.enter('}')
	for more {
		name, failure := d.memberName()
		if failure != nil {
			return failure
		}
		m := spelledMember{name: len(r.out)}
		r.out = append(appendRespelledString(r.out, name), ':')
		m.value = len(r.out)
		if failure = d.respell(); failure == nil && len(r.members) >= max(cap(r.members), fewMembers) {
			failure = d.spend(int64(len(r.members)) * memberCost)
			r.members = slices.Grow(r.members, len(r.members))
		}
		if failure != nil {
			return failure
		}
		m.end = len(r.out)
		r.members = append(r.members, m)
		if more, err = d.next('}'); more {
			r.out = append(r.out, ',')
		}
	}
	if err == nil && r.dropRepeats(r.members[first:]) && r.moved > mostMoves*len(d.text)+reserveStep {
		err = invalidf("objects repeat their members at many levels; send each member once")
	}
	r.out, r.members = append(r.out, '}'), r.members[:first]
	return err
}

// dropRepeats leaves each name of the object that ends out in its first place,
// with its last value. It reports whether there was a repeat.
func (r *respelling) dropRepeats(members []spelledMember) bool {
	nameOf := func(m spelledMember) []byte { return r.out[m.name:m.value] }
	if len(members) <= fewMembers {
		repeats := false
		for i, m := range members {
			repeats = repeats || slices.ContainsFunc(members[:i], func(earlier spelledMember) bool { return bytes.Equal(nameOf(earlier), nameOf(m)) })
		}
		if !repeats {
			return false
		}
	}
	last := make(map[string]spelledMember, len(members))
	for _, m := range members {
		last[string(nameOf(m))] = m
	}
	if len(last) == len(members) {
		return false
	}
	var kept []byte
	for _, m := range members {
		if final, first := last[string(nameOf(m))]; first {
			kept = append(append(kept, r.out[final.name:final.end]...), ',')
			delete(last, string(nameOf(m)))
		}
	}
	r.out, r.moved = append(r.out[:members[0].name], kept[:len(kept)-1]...), r.moved+len(kept)
	return true
}

// shortEscapes maps a character to the letter that Jackson puts after a backslash.
var shortEscapes = [utf8.RuneSelf]byte{'"': '"', '\\': '\\', '\b': 'b', '\f': 'f', '\n': 'n', '\r': 'r', '\t': 't'}

// appendRespelledString escapes only what must be, and characters beyond U+FFFF,
// which Jackson writes as two escapes.
func appendRespelledString(out []byte, s rawString) []byte {
	const startsFourBytes = 0xf0
	out = append(out, '"')
	for text := s.text; len(text) > 0; {
		plain := 0
		for plain < len(text) && text[plain] != '\\' && text[plain] < startsFourBytes {
			plain++
		}
		switch out, text = append(out, text[:plain]...), text[plain:]; {
		case len(text) == 0:
		case text[0] != '\\':
			char, size := utf8.DecodeRune(text)
			high, low := utf16.EncodeRune(char)
			out, text = appendUnit(appendUnit(out, high), low), text[size:]
		case text[1] == 'u':
			out, text = appendUnit(out, codeUnit(text)), text[6:]
		default:
			out, text = appendUnit(out, rune(unescaped[text[1]])), text[2:]
		}
	}
	return append(out, '"')
}

func appendUnit(out []byte, unit rune) []byte {
	const digits = "0123456789ABCDEF"
	switch {
	case unit < utf8.RuneSelf && shortEscapes[unit] != 0:
		return append(out, '\\', shortEscapes[unit])
	case unit < ' ' || utf16.IsSurrogate(unit):
		return append(out, '\\', 'u', digits[unit>>12], digits[unit>>8&15], digits[unit>>4&15], digits[unit&15])
	}
	return utf8.AppendRune(out, unit)
}

// appendRespelledWord takes a number, true, false or null. Integers stay exact,
// and other numbers are written as Java writes a double.
func appendRespelledWord(out, word []byte) ([]byte, error) {
	if string(word) == "-0" {
		return append(out, '0'), nil
	}
	if word[0] > '9' || !bytes.ContainsAny(word, ".eE") {
		return append(out, word...), nil
	}
	number, err := strconv.ParseFloat(string(word), 64)
	if err != nil {
		return nil, faultf(BadData, "the number %s is too large for a double, and would be stored as Infinity; send it as a string", Quote(string(word)))
	}
	format := byte('e')
	if size := math.Abs(number); size == 0 || 1e-3 <= size && size < 1e7 {
		format = 'f'
	}
	precision := -1
	if number != 0 && math.Abs(number) <= 1e-322 {
		// Java writes at least two digits, and the nearest ones: 4.9E-324.
		precision = 1
	}
	var room [32]byte
	digits, exponent, _ := bytes.Cut(strconv.AppendFloat(room[:0], number, format, precision, 64), []byte("e"))
	if out = append(out, digits...); bytes.IndexByte(digits, '.') < 0 {
		out = append(out, ".0"...)
	}
	if format == 'e' {
		power, _ := strconv.ParseInt(string(exponent), 10, 64)
		out = strconv.AppendInt(append(out, 'E'), power, 10)
	}
	return out, nil
}
