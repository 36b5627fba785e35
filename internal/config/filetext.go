package config

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// fileText returns a file's UTF-8 or UTF-16 text, less a byte-order mark.
func fileText(data []byte) (string, error) {
	if bytes.HasPrefix(data, []byte{0xff, 0xfe}) || bytes.HasPrefix(data, []byte{0xfe, 0xff}) {
		var err error
		if data, err = unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Bytes(data); err != nil {
			return "", fmt.Errorf("reading UTF-16: %w", err)
		}
	}
	text := strings.TrimPrefix(string(data), "\ufeff")
	for i, line := range strings.Split(text, "\n") {
		if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return "", fmt.Errorf("line %d is not UTF-8 text: save the file as UTF-8", i+1)
		}
	}
	return text, nil
}

// syntaxHints are usual mistakes for which YAML's own message names no cause.
var syntaxHints = []struct {
	line *regexp.Regexp
	hint string
}{
	{regexp.MustCompile(`^ *\t\s*[^\s#]`), "is indented with a tab: use spaces"},
	{regexp.MustCompile(`^[^#]*\x{a0}`), "has a no-break space: replace it with an ordinary one"},
	{regexp.MustCompile("^\\s*```"), "is a Markdown fence: remove it"},
	{regexp.MustCompile(`^[^#"']*\[[[:xdigit:]:.]+\]:\d`), "has an IPv6 address: put the value in quotes"},
	{regexp.MustCompile(`^[\w.-]+(\s*=|:\S)`), `is not "key: value": use a colon and then a space`},
}

func withSyntaxHint(err error, text string) error {
	if strings.Contains(err.Error(), "unknown anchor") {
		// YAML's message quotes the value, which may be a password.
		return errors.New("a value starts with * but names no anchor: put it in quotes")
	}
	for i, line := range strings.Split(text, "\n") {
		for _, h := range syntaxHints {
			if h.line.MatchString(line) {
				return fmt.Errorf("%w (line %d %s)", err, i+1, h.hint)
			}
		}
	}
	return err
}
