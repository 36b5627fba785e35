package report

import (
	"bytes"
	"fmt"
	"html"
	"slices"
)

// A Panel is bars on a scale of their own, which starts at zero.
type Panel struct {
	Title string
	Bars  []Bar
}

// A Bar is as long as the median, with a whisker from the least to the greatest.
type Bar struct {
	Label     string
	Values    Series
	Highlight bool
}

const (
	chartWidth, labelWidth, longestBar = 720, 130, 500
	rowHeight, barHeight, margin       = 28, 18, 16
)

// Chart draws an SVG image. It has its own background, so it reads the same on
// light and dark pages.
func Chart(title string, panels []Panel) []byte {
	var body bytes.Buffer
	line := func(format string, args ...any) { fmt.Fprintf(&body, format+"\n", args...) }
	y := margin
	for _, panel := range panels {
		line(`<text x="%d" y="%d" font-weight="bold">%s</text>`, margin, y+14, html.EscapeString(panel.Title))
		y += rowHeight
		var greatest float64
		for _, bar := range panel.Bars {
			greatest = max(greatest, slices.Max(bar.Values))
		}
		length := func(value float64) float64 { return value / greatest * longestBar }
		for _, bar := range panel.Bars {
			fill := "#afb8c1"
			if bar.Highlight {
				fill = "#4493f8"
			}
			median := bar.Values.Median()
			low, high := labelWidth+length(slices.Min(bar.Values)), labelWidth+length(slices.Max(bar.Values))
			line(`<text x="%d" y="%d" text-anchor="end">%s</text>`, labelWidth-8, y+14, html.EscapeString(bar.Label))
			line(`<rect x="%d" y="%d" width="%.1f" height="%d" fill="%s"/>`, labelWidth, y, length(median), barHeight, fill)
			line(`<path d="M%.1f %dv8m0 -4H%.1fm0 -4v8" fill="none" stroke="#1f2328"/>`, low, y+barHeight/2-4, high)
			line(`<text x="%.1f" y="%d">%s</text>`, high+8, y+14, Number(median))
			y += rowHeight
		}
		y += margin
	}
	line(`<text x="%d" y="%d" font-size="12" fill="#59636e">%s</text>`, margin, y, html.EscapeString(title))
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" role="img" font-family="sans-serif" font-size="14" fill="#1f2328">
<title>%[3]s</title>
<rect width="100%%" height="100%%" rx="6" fill="#fff"/>
%[4]s</svg>
`, chartWidth, y+margin, html.EscapeString(title), body.Bytes())
}
