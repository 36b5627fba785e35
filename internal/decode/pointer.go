package decode

import (
	"bytes"
	"strconv"
	"strings"
)

// A Pointer is a JSON Pointer (RFC 6901), as its steps.
type Pointer []string

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

func parsePointer(text string) (Pointer, error) {
	rest, rooted := strings.CutPrefix(text, "/")
	if !rooted || strings.Count(rest, "~") != strings.Count(rest, "~0")+strings.Count(rest, "~1") {
		return nil, invalidf("key cannot be %s; use a JSON Pointer into each value, such as /user/id, with ~0 for ~ and ~1 for / in a name", Quote(text))
	}
	steps := strings.Split(rest, "/")
	for i := range steps {
		steps[i] = pointerEscapes.Replace(steps[i])
	}
	return steps, nil
}

// keyOf returns what the pointer finds in a value, as the field key would give
// it. It leaves value as it is.
func (d *decoder) keyOf(value []byte, p Pointer) ([]byte, error) {
	for _, step := range p {
		if value = child(value, step); value == nil {
			return nil, invalidf("it has no %s on the way to its key; correct the pointer in ?key=, or send the member as null for no key", Quote(step))
		}
	}
	if err := d.spend(int64(len(value))); err != nil {
		return nil, err
	}
	found := decoder{scanner: scanner{text: bytes.Clone(value)}}
	if found.skipNull() {
		return nil, nil
	}
	return found.stringOrJSON(fieldKey)
}

// child returns the text of a member or an element of valid JSON, or nil. Of a
// repeated member it is the last, as most parsers have it.
func child(value []byte, step string) (found []byte) {
	s := scanner{text: value}
	opener := s.peek()
	if opener != '{' && opener != '[' {
		return nil
	}
	closer := opener + ('}' - '{')
	index, err := strconv.Atoi(step)
	if err != nil || strconv.Itoa(index) != step {
		index = -1
	}
	more, _ := s.enter(closer)
	for i := 0; more; i++ {
		wanted := i == index
		if opener == '{' {
			name, _ := s.memberName()
			wanted = name.is(step)
		}
		s.peek()
		start := s.pos
		if _ = s.skipValue(); wanted {
			found = value[start:s.pos]
		}
		more, _ = s.next(closer)
	}
	return found
}

// is compares a string's content without rewriting it.
func (r rawString) is(text string) bool {
	if r.escaped {
		r.text = bytes.Clone(r.text)
	}
	content, err := r.bytes()
	return err == nil && string(content) == text
}
