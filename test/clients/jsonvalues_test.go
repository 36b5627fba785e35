//go:build clients

package clients

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
)

// jsonValues makes JSON texts of one line, spelled in many ways.
type jsonValues struct{ *rand.Rand }

func (g jsonValues) oneOf(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g jsonValues) space() string { return g.oneOf("", "", "", " ", "\t ") }

func (g jsonValues) several(most int, separator string, item func() string) string {
	items := make([]string, g.IntN(most+1))
	for i := range items {
		items[i] = item()
	}
	return strings.Join(items, separator)
}

func (g jsonValues) digits(most int) string {
	digit := func() string { return strconv.Itoa(g.IntN(10)) }
	return digit() + g.several(most-1, "", digit)
}

func (g jsonValues) text() string { return `"` + g.several(8, "", g.character) + `"` }

func (g jsonValues) character() string {
	escape := func(first, count int) string { return fmt.Sprintf(g.oneOf(`\u%04x`, `\u%04X`), first+g.IntN(count)) }
	switch g.IntN(9) {
	case 0:
		return g.oneOf(`\"`, `\\`, `\/`, `\b`, `\f`, `\n`, `\r`, `\t`, `\\u0041`)
	case 1:
		return escape(0, 0xa0)
	case 2:
		return escape(0, 0x10000)
	case 3:
		return escape(0xd800, 0x800) // most often a lone surrogate
	case 4:
		return escape(0xd800, 0x400) + escape(0xdc00, 0x400)
	case 5:
		return string(rune(0x80 + g.IntN(0xd800-0x80)))
	case 6:
		return string(rune(0x10000 + g.IntN(0x100000)))
	}
	return g.oneOf("a", "u", " ", "/", "<", ">", "&", "'", "\x7f", "é", "😀", "\u2028", "\ufeff", "\ufffd", "\uffff")
}

// decimal is a number as people write them, with up to six digits and two places.
func (g jsonValues) decimal() string { return fmt.Sprintf("%d.%02d", g.IntN(1e6), g.IntN(100)) }

// double is any finite one, from random bits.
func (g jsonValues) double() string {
	for {
		if number := math.Float64frombits(g.Uint64()); !math.IsNaN(number) && !math.IsInf(number, 0) {
			return strconv.FormatFloat(number, 'e', g.IntN(2)*21-1, 64)
		}
	}
}

// number is never too large for a double, which ackgate refuses.
func (g jsonValues) number() string {
	whole := strings.TrimLeft(g.digits(1+g.IntN(25)), "0")
	if whole == "" {
		whole = "0"
	}
	return g.oneOf("", "-") + whole + g.oneOf("", "."+g.digits(20)) +
		g.oneOf("", g.oneOf("e", "E")+g.oneOf("", "+", "-")+g.oneOf(g.digits(1), g.digits(2), strconv.Itoa(g.IntN(280))))
}

// name repeats often, under different spellings.
func (g jsonValues) name() string {
	return g.oneOf(`"a"`, `"\u0061"`, `"A"`, `""`, `"😀"`, `"\ud83d\ude00"`, `"/"`, `"\/"`, g.text(), g.text(), g.text())
}

func (g jsonValues) container(depth int) string {
	value := func() string { return g.space() + g.value(depth-1) + g.space() }
	if g.IntN(3) == 0 {
		return "[" + g.several(4, ",", value) + g.space() + "]"
	}
	most := 5
	if g.IntN(10) == 0 {
		most = 40
	}
	return "{" + g.several(most, ",", func() string { return g.space() + g.name() + g.space() + ":" + value() }) + g.space() + "}"
}

func (g jsonValues) value(depth int) string {
	if depth > 0 && g.IntN(3) == 0 {
		return g.container(depth)
	}
	return g.oneOf(g.text(), g.number(), g.oneOf("true", "false", "null"))
}
