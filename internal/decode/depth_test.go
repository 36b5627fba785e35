package decode

import (
	"strings"
	"testing"
)

// guard feeds a DepthGuard a body that arrives step bytes at a time.
func guard(body []byte, step int) error {
	var g DepthGuard
	for have := 0; have < len(body); {
		have = min(have+step, len(body))
		if err := g.Check(body[:have]); err != nil {
			return err
		}
	}
	return nil
}

func TestDepthGuardAndBodyAgreeAtTheLimit(t *testing.T) {
	tests := []struct {
		name, before, after string
		levels              int // around the nested part
		open, close         string
	}{
		{"arrays in a lone record", `{"value":`, `}`, 1, `[`, `]`},
		{"objects in an array of records", `[{"value":`, `}]`, 2, `{"a":`, `}`},
		{"a key in an envelope", `{"records":[{"value":1,"key":`, `}]}`, 3, `[`, `]`},
		{"after openers in a string", `{"key":"\"` + strings.Repeat("[{", MaxDepth) + `\\","value":`, `}`, 1, `[`, `]`},
		{"with closers in strings", `{"value":`, `}`, 1, `["]}",`, `]`},
		{"after many shallow values", `{"key":` + repeated(`{}`, 2*MaxDepth) + `,"value":`, `}`, 1, `[`, `]`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			nest := func(depth int) string {
				n := depth - test.levels
				return test.before + strings.Repeat(test.open, n) + "0" + strings.Repeat(test.close, n) + test.after
			}
			if _, err := decodeText(nest(1000)); err != nil {
				t.Errorf("Body at 1000: %v", err)
			}
			want := tooDeep(len(test.before) + (1000-test.levels)*len(test.open)).Error()
			_, err := decodeText(nest(1001))
			expectInvalid(t, err, want)

			for _, step := range []int{1, 7, 1 << 20} {
				if err := guard([]byte(nest(1000)), step); err != nil {
					t.Errorf("DepthGuard at 1000, in steps of %d: %v", step, err)
				}
				expectInvalid(t, guard([]byte(nest(1001)), step), want)
			}
		})
	}
}

func TestDepthGuardNeedsNoMoreThanTheOpeners(t *testing.T) {
	expectInvalid(t, guard([]byte(strings.Repeat("[", 1001)), 1), "deeper than 1000 levels at byte offset 1000")
}
