package decode

import (
	"slices"
	"strings"
)

// Other proxies' clients get their fields matched as those proxies match them:
// by the exact name.

// nameText steps past a member's name.
func (s *scanner) nameText() (string, error) {
	name, err := s.nameBytes()
	return string(name), err
}

func (s *scanner) nameBytes() ([]byte, error) {
	raw, err := s.memberName()
	if err != nil {
		return nil, err
	}
	name, err := raw.bytes()
	if err != nil {
		return nil, invalidf("a field name %v", err)
	}
	return name, nil
}

// eachMember calls read at the value of each member of an object that is not
// null. A member must be one of names, of which there are at most 64.
func (d *decoder) eachMember(what string, names []string, read func(name string) error) error {
	if d.peek() != '{' {
		if err := d.skipValue(); err != nil {
			return err
		}
		return invalidf("%s must be an object", what)
	}
	var seen uint64
	more, err := d.enter('}')
	for ; more; more, err = d.next('}') {
		name, err := d.nameBytes()
		at := slices.IndexFunc(names, func(known string) bool { return known == string(name) })
		switch {
		case err != nil:
		case at < 0:
			err = faultf(UnknownField, "unknown field %s; %s takes %s", Quote(string(name)), what, strings.Join(names, ", "))
		case seen&(1<<at) != 0:
			err = invalidf("the field %s is repeated; send it once", names[at])
		case !d.skipNull():
			err = read(names[at])
		}
		if err != nil {
			return err
		}
		seen |= 1 << at
	}
	return err
}

// textOf returns the content of the string at the cursor, which is never nil.
func (d *decoder) textOf(what string, fault Fault, base64 bool) ([]byte, error) {
	if d.peek() != '"' {
		if err := d.skipValue(); err != nil {
			return nil, err
		}
		if base64 && fault == BadData {
			return nil, faultf(fault, "%s must be a string of base64; encode it, or name another format", what)
		}
		return nil, faultf(fault, "%s must be a string; put it in double quotes", what)
	}
	raw, err := d.string()
	if err != nil {
		return nil, err
	}
	content, err := raw.bytes()
	if err == nil && base64 {
		content, err = fromBase64(content)
	}
	if err != nil {
		return nil, faultf(fault, "%s %v", what, err)
	}
	return content, nil
}
