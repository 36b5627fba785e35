// Package report turns repeated measurements into tables and a chart, and a CPU profile into
// the shares of the program's parts.
package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Series is one quantity, measured at least once.
type Series []float64

// Of takes one quantity from each run.
func Of[Run any](runs []Run, quantity func(Run) float64) Series {
	s := make(Series, len(runs))
	for i, run := range runs {
		s[i] = quantity(run)
	}
	return s
}

// Quantile interpolates between the two nearest values.
func (s Series) Quantile(q float64) float64 {
	sorted := slices.Sorted(slices.Values(s))
	whole, fraction := math.Modf(q * float64(len(s)-1))
	low := int(whole)
	return sorted[low] + fraction*(sorted[min(low+1, len(s)-1)]-sorted[low])
}

// Median is the quantile 0.5.
func (s Series) Median() float64 { return s.Quantile(0.5) }

// Over divides round by round, so that a machine's drift mostly cancels.
func (s Series) Over(base Series) Series {
	ratios := make(Series, len(s))
	for i := range s {
		ratios[i] = s[i] / base[i]
	}
	return ratios
}

// String is the median, with the least and greatest if there are several.
func (s Series) String() string {
	if len(s) == 1 {
		return Number(s[0])
	}
	return fmt.Sprintf("%s (%s–%s)", Number(s.Median()), Number(slices.Min(s)), Number(slices.Max(s)))
}

// Number writes three significant digits, or three decimals if that is fewer.
func Number(value float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'e', 2, 64), 64)
	decimals := 3
	for size := 1.0; decimals > 0 && math.Abs(rounded) >= size; size *= 10 {
		decimals--
	}
	text := strconv.FormatFloat(rounded, 'f', decimals, 64)
	for i := len(text) - 3; decimals == 0 && i > 0 && text[i-1] != '-'; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

// Table is a Markdown table under a line of text.
type Table struct{ text strings.Builder }

// NewTable starts a table with these column headings.
func NewTable(caption string, headings ...any) *Table {
	t := new(Table)
	t.text.WriteString("\n" + caption + "\n\n")
	t.Row(headings...)
	t.text.WriteString(strings.Repeat("| --- ", len(headings)) + "|\n")
	return t
}

// Row adds cells as fmt prints them.
func (t *Table) Row(cells ...any) {
	for _, cell := range cells {
		fmt.Fprintf(&t.text, "| %v ", cell)
	}
	t.text.WriteString("|\n")
}

func (t *Table) String() string { return t.text.String() }
