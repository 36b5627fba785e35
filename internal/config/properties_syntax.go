package config

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// A property is a value in a Java properties file, and the line it starts on.
type property struct {
	value string
	line  int
}

const propertySpace = " \t\f"

// parseProperties follows java.util.Properties.load, in which the last of a
// repeated key holds. It also takes UTF-8 and UTF-16. Errors quote nothing.
func parseProperties(data []byte) (map[string]property, error) {
	isUTF16 := bytes.HasPrefix(data, []byte{0xff, 0xfe}) || bytes.HasPrefix(data, []byte{0xfe, 0xff})
	if !isUTF16 && !utf8.Valid(data) {
		var err error
		if data, err = charmap.ISO8859_1.NewDecoder().Bytes(bytes.TrimPrefix(data, []byte("\ufeff"))); err != nil {
			return nil, err
		}
	}
	text, err := fileText(data)
	if err != nil {
		return nil, err
	}
	properties := map[string]property{}
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
	for i := 0; i < len(lines); i++ {
		first, line := i+1, strings.TrimLeft(lines[i], propertySpace)
		if line == "" || line == `\` || line[0] == '#' || line[0] == '!' {
			continue
		}
		var whole strings.Builder
		for (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1 {
			whole.WriteString(line[:len(line)-1])
			if i, line = i+1, ""; i < len(lines) {
				line = strings.TrimLeft(lines[i], propertySpace)
			}
		}
		rawKey, rawValue := splitProperty(whole.String() + line)
		key, keyOK := unescapeProperty(rawKey)
		value, valueOK := unescapeProperty(rawValue)
		if !keyOK || !valueOK {
			return nil, fmt.Errorf(`line %d has \u without four hex digits: write a backslash as \\`, first)
		}
		properties[key] = property{value, first}
	}
	return properties, nil
}

func splitProperty(line string) (key, value string) {
	for i := 0; i < len(line); i++ {
		if line[i] == '\\' {
			i++
		} else if strings.IndexByte("=:"+propertySpace, line[i]) >= 0 {
			value = strings.TrimLeft(line[i:], propertySpace)
			if value != "" && (value[0] == '=' || value[0] == ':') {
				value = strings.TrimLeft(value[1:], propertySpace)
			}
			return line[:i], value
		}
	}
	return line, ""
}

// unescapeProperty works in UTF-16, as a character may be two \u escapes.
func unescapeProperty(text string) (string, bool) {
	in := utf16.Encode([]rune(text))
	var out []uint16
	for i := 0; i < len(in); i++ {
		unit := in[i]
		if unit == '\\' && i+1 < len(in) {
			i++
			unit = in[i]
			if at := strings.IndexRune("tnrf", rune(unit)); at >= 0 {
				unit = uint16("\t\n\r\f"[at])
			} else if unit == 'u' {
				if i+4 >= len(in) {
					return "", false
				}
				n, err := strconv.ParseUint(string(utf16.Decode(in[i+1:i+5])), 16, 16)
				if err != nil {
					return "", false
				}
				unit, i = uint16(n), i+4
			}
		}
		out = append(out, unit)
	}
	return string(utf16.Decode(out)), true
}
