package report

import (
	"encoding/xml"
	"strings"
	"testing"
)

func TestText(t *testing.T) {
	table := NewTable("Caption", "a", "b")
	table.Row(1, Series{2})
	for _, c := range [][2]string{
		{Series{30, 10, 20}.String(), "20.0 (10.0–30.0)"},
		{Series{4, 1, 2, 3}.String(), "2.50 (1.00–4.00)"},
		{Series{2, 9}.Over(Series{1, 3}).String(), "2.50 (2.00–3.00)"},
		{Number(Series{100, 0}.Quantile(0.99)), "99.0"},
		{Number(1234567), "1,230,000"},
		{Number(999.9), "1,000"},
		{Number(-123), "-123"},
		{Number(0.01234), "0.012"},
		{table.String(), "\nCaption\n\n| a | b |\n| --- | --- |\n| 1 | 2.00 |\n"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestChartIsToScale(t *testing.T) {
	svg := Chart("a < b", []Panel{
		{"first", []Bar{{"x & y", Series{40, 50, 100}, true}, {"z", Series{25}, false}}},
		{"second", []Bar{{"z", Series{3}, false}}},
	})
	var image struct {
		Rects []struct {
			Width string `xml:"width,attr"`
		} `xml:"rect"`
	}
	if err := xml.Unmarshal(svg, &image); err != nil {
		t.Fatal(err)
	}
	var widths []string
	for _, rect := range image.Rects {
		widths = append(widths, rect.Width)
	}
	if got := strings.Join(widths, " "); got != "100% 250.0 125.0 500.0" {
		t.Errorf("the widths are %s", got)
	}
	if whisker := `"M330.0 49v8m0 -4H630.0`; !strings.Contains(string(svg), whisker) {
		t.Errorf("no %s in\n%s", whisker, svg)
	}
}
