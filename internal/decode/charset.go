package decode

import (
	"bytes"
	"encoding/binary"
	"io"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/transform"
)

// Charset is a text encoding that a body may declare.
type Charset uint8

// The encodings that are read.
const (
	UTF8 Charset = iota
	Latin1
	Windows1252
	UTF16 // the byte order is left to a mark or the text
	UTF16LE
	UTF16BE
)

// ParseCharset reads the charset parameter of a Content-Type.
func ParseCharset(name string) (Charset, bool) {
	switch strings.ToLower(name) {
	case "", "utf-8", "utf8", "us-ascii", "ascii":
		return UTF8, true
	case "iso-8859-1", "iso8859-1", "iso_8859-1", "iso8859_1", "latin1", "latin-1", "l1":
		return Latin1, true
	case "windows-1252", "cp1252", "x-cp1252":
		return Windows1252, true
	case "utf-16", "utf16":
		return UTF16, true
	case "utf-16le":
		return UTF16LE, true
	case "utf-16be":
		return UTF16BE, true
	}
	return 0, false
}

// HeadSize is how much of a body's start Transcoder needs to see.
const HeadSize = 4

// Transcoder says how to turn a body into UTF-8, from its first HeadSize bytes
// and its declared charset. A byte-order mark overrules the declaration. It
// returns nil for a body to be read as it is. The reader keeps a mark, as
// U+FEFF, and fails with an InvalidError rather than replace a character.
func Transcoder(head []byte, declared Charset) (func(io.Reader) io.Reader, error) {
	starts := func(prefix string) bool { return bytes.HasPrefix(head, []byte(prefix)) }
	// JSON starts with ASCII, so in UTF-16 just one of its first two bytes is 0.
	looksUTF16 := len(head) >= 2 && (head[0] == 0) != (head[1] == 0)
	var t *transcoder
	switch {
	case starts("\xef\xbb\xbf"):
		return nil, nil
	case starts("\xff\xfe\x00\x00"), starts("\x00\x00"):
		return nil, invalidf("the body looks like UTF-32; send it as UTF-8")
	case starts("\x1f\x8b"):
		return nil, invalidf("the body is gzip data; send it with Content-Encoding: gzip, compressed once")
	case starts("\xff\xfe"):
		t = fromUTF16(binary.LittleEndian)
	case starts("\xfe\xff"):
		t = fromUTF16(binary.BigEndian)
	case len(head) == 0:
		return nil, nil
	case looksUTF16 && head[0] == 0 && (declared == UTF16 || declared == UTF16BE):
		t = fromUTF16(binary.BigEndian)
	case looksUTF16 && head[1] == 0 && (declared == UTF16 || declared == UTF16LE):
		t = fromUTF16(binary.LittleEndian)
	case declared == UTF16, declared == UTF16LE, declared == UTF16BE:
		return nil, invalidf("the body does not start as JSON in the UTF-16 that Content-Type declares; correct the charset, or leave it out for UTF-8")
	case looksUTF16:
		return nil, invalidf("the body looks like UTF-16 or UTF-32 with no byte-order mark; send it as UTF-8, or as UTF-16 with the mark")
	case declared == Latin1:
		t = fromCharmap("ISO-8859-1", charmap.ISO8859_1)
	case declared == Windows1252:
		t = fromCharmap("Windows-1252", charmap.Windows1252)
	default:
		return nil, nil
	}
	return func(r io.Reader) io.Reader { return transform.NewReader(r, t) }, nil
}

// A transcoder writes UTF-8. The decoders in x/text put U+FFFD in place of
// what they cannot read, which would change a caller's data without a word.
type transcoder struct {
	transform.NopResetter
	name string
	// next reads one character. A size of 0 asks for more bytes.
	next   func(src []byte) (char rune, size int, valid bool)
	offset int
}

func (t *transcoder) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) {
		char, size, valid := t.next(src[read:])
		switch {
		case size == 0 && !atEOF:
			return written, read, transform.ErrShortSrc
		case !valid:
			return written, read, invalidf("the body is not valid %s at byte offset %d; send it as UTF-8", t.name, t.offset)
		case len(dst)-written < utf8.UTFMax:
			return written, read, transform.ErrShortDst
		}
		written += utf8.EncodeRune(dst[written:], char)
		read += size
		t.offset += size
	}
	return written, read, nil
}

func fromCharmap(name string, table *charmap.Charmap) *transcoder {
	return &transcoder{name: name, next: func(src []byte) (rune, int, bool) {
		char := table.DecodeByte(src[0])
		return char, 1, char != utf8.RuneError
	}}
}

func fromUTF16(order binary.ByteOrder) *transcoder {
	return &transcoder{name: "UTF-16", next: func(src []byte) (rune, int, bool) {
		if len(src) < 2 {
			return 0, 0, false
		}
		char := rune(order.Uint16(src))
		if !utf16.IsSurrogate(char) {
			return char, 2, true
		}
		if len(src) < 4 {
			return 0, 0, false
		}
		char = utf16.DecodeRune(char, rune(order.Uint16(src[2:])))
		return char, 4, char != utf8.RuneError
	}}
}

func checkUTF8(text []byte) error {
	if utf8.Valid(text) {
		return nil
	}
	offset := 0
	for {
		char, size := utf8.DecodeRune(text[offset:])
		if char == utf8.RuneError && size == 1 {
			break
		}
		offset += size
	}
	before := bytes.TrimPrefix(text[:offset], byteOrderMark)
	return invalidf("the body is not valid UTF-8 at %s; send UTF-8, or declare the encoding (Content-Type: application/json; charset=windows-1252), or put binary data in value_base64",
		position(bytes.Count(before, []byte("\n")), len(before)-bytes.LastIndexByte(before, '\n')-1, offset))
}
