package dialects

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

func TestAFileSavedAnotherWayIsReadAlikeOrRefusedWithTheCause(t *testing.T) {
	const first, second = `{"city":"Zürich"}`, `{"price":"5 €"}`
	for name, c := range map[string]struct{ path, contentType, clean string }{
		"record lines":     {"/topics/t/records", ndjson, `{"value":` + first + "}\n" + `{"value":` + second + "}\n"},
		"event lines":      {"/topics/t/events", ndjson, first + "\n" + second + "\n"},
		"a run of objects": {"/topics/t/events", plainJSON, first + "\n" + second + "\n"},
		"an array":         {"/topics/t/events", plainJSON, "[\n" + first + ",\n" + second + "\n]\n"},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t)
			crlf := strings.ReplaceAll(c.clean, "\n", "\r\n")
			savedAs := func(e encoding.Encoding) string {
				text, err := e.NewEncoder().String(crlf)
				if err != nil {
					t.Fatal(err)
				}
				return text
			}
			var want []string
			for _, file := range []struct{ body, parameter, cause string }{
				{body: c.clean},
				{body: crlf},
				{body: strings.ReplaceAll(c.clean, "\n", "\r")},
				{body: strings.TrimSuffix(c.clean, "\n")},
				{body: "\ufeff" + crlf},
				{body: savedAs(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM))},
				{body: savedAs(unicode.UTF16(unicode.BigEndian, unicode.UseBOM))},
				{body: savedAs(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)), parameter: "; charset=utf-16le"},
				{body: savedAs(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)), cause: "UTF-16"},
				{body: savedAs(charmap.Windows1252), parameter: "; charset=windows-1252"},
				{body: savedAs(charmap.Windows1252), cause: "not valid UTF-8 at line"},
			} {
				if answer := r.send(c.path, c.contentType+file.parameter, file.body); file.cause != "" {
					answer.Want(400, "invalid_request", file.cause)
				} else {
					answer.WantOK()
					want = append(want, first, second)
				}
			}
			r.wantValues("t", want...)
		})
	}
}
