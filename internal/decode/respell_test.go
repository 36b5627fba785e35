package decode

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/big"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

func respell(text string) (string, error) {
	d, err := newDecoder([]byte(text), roomy)
	if err != nil {
		return "", err
	}
	out, err := d.respelled()
	_, err = d.finish(err)
	return string(out), err
}

var spellings = map[string]string{
	`{ "b" : [ 1 , true , null ] , "a" : { } }`: `{"b":[1,true,null],"a":{}}`,
	`"\/\u00e9<>&\u0041\u007f\u2028"`:           "\"/é<>&A\x7f\u2028\"",
	`"\u0022\u005c\u000a\t\b\f\r\u001f\u0000"`:  `"\"\\\n\t\b\f\r\u001F\u0000"`,
	`"😀\ud83d\ude00\ud800"`:                     `"\uD83D\uDE00\uD83D\uDE00\uD800"`,
	`{"a":1,"b":{"c":1,"c":[2]},"\u0061":3}`:    `{"a":3,"b":{"c":[2]}}`,
	`[0,-0,123456789012345678901234567890]`:     `[0,0,123456789012345678901234567890]`,
	`[1.10,1e3,1E+2,0.0,-0.0,0e5,1e-999]`:       `[1.1,1000.0,100.0,0.0,-0.0,0.0,0.0]`,
	`[9999999.0,1e7,12345678.9,0.001,0.00099]`:  `[9999999.0,1.0E7,1.23456789E7,0.001,9.9E-4]`,
	`[0.1234567890123456789,-1.5e300]`:          `[0.12345678901234568,-1.5E300]`,
}

func TestJSONIsSpelledAsJacksonSpellsIt(t *testing.T) {
	for text, want := range spellings {
		if got, err := respell(text); got != want || err != nil {
			t.Errorf("%s became %s, %v; want %s", text, got, err, want)
		}
	}
	_, err := respell(`[1e999]`)
	expectInvalid(t, err, "too large for a double")
}

func TestRepeatsAreDroppedFromLargeObjectsAtABoundedCost(t *testing.T) {
	var members string
	for i := range 5 * fewMembers {
		members += fmt.Sprintf(`,"m%d":%d`, i, i)
	}
	if got, err := respell(`{"a":1` + members + `,"a":2}`); got != `{"a":2`+members+`}` {
		t.Errorf("got %s, %v", got, err)
	}
	_, err := respell(strings.Repeat(`{"a":0,"a":`, 900) + `"` + strings.Repeat("x", 50_000) + `"` + strings.Repeat("}", 900))
	expectInvalid(t, err, "repeat their members")
}

// meaning reads JSON with integers exact and other numbers as doubles.
func (r reference) meaning(text []byte) any {
	stream := json.NewDecoder(bytes.NewReader(text))
	stream.UseNumber()
	var value any
	r.must(stream.Decode(&value))
	return r.settleNumbers(value)
}

func (r reference) settleNumbers(value any) any {
	switch v := value.(type) {
	case json.Number:
		if whole, ok := new(big.Int).SetString(v.String(), 10); ok {
			return json.Number(whole.String())
		}
		double, err := v.Float64()
		r.must(err)
		return double
	case []any:
		for i := range v {
			v[i] = r.settleNumbers(v[i])
		}
	case map[string]any:
		for name := range v {
			v[name] = r.settleNumbers(v[name])
		}
	}
	return value
}

func FuzzRespelling(f *testing.F) {
	for text := range spellings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		out, err := respell(text)
		valid := json.Valid(withoutMark(text)) && utf8.ValidString(text)
		if !accepted(t, err) {
			if detail := err.Error(); valid && FaultOf(err) != BadData && !strings.Contains(detail, "nest deeper") && !strings.Contains(detail, "repeat their") {
				t.Errorf("valid JSON is refused: %v", err)
			}
			return
		}
		r := reference{t}
		if !valid || out != "null" && string(r.compact([]byte(out))) != out {
			t.Fatalf("it became %q; it is JSON: %t", out, valid)
		}
		// encoding/json takes names that differ in half of a surrogate pair for the same.
		want := r.meaning(withoutMark(text))
		if !reflect.DeepEqual(r.meaning([]byte(out)), want) && !strings.Contains(fmt.Sprint(want), "\ufffd") {
			t.Errorf("%q means something else", out)
		}
		if again, err := respell(out); again != out {
			t.Errorf("%q is spelled again as %q, %v", out, again, err)
		}
	})
}
