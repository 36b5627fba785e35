package wrk

import (
	"testing"
	"time"
)

func TestParse(t *testing.T) {
	const before = "Requests/sec:  600.00\nTransfer/sec:  1.00MB\n"
	got, err := parse(before + "summary 1500 2500000 0 0 0 0 0\n")
	if want := (Result{1500, 2500 * time.Millisecond}); got != want || err != nil {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
	for name, summary := range map[string]string{
		"no summary":    "",
		"short summary": "summary 1500 2500000 0\n",
		"no answers":    "summary 0 2500000 0 0 0 0 0\n",
		"status":        "summary 1500 2500000 1 0 0 0 0\n",
		"connect":       "summary 1500 2500000 0 1 0 0 0\n",
		"read":          "summary 1500 2500000 0 0 1 0 0\n",
		"write":         "summary 1500 2500000 0 0 0 1 0\n",
		"timeout":       "summary 1500 2500000 0 0 0 0 1\n",
	} {
		if got, err := parse(before + summary); err == nil {
			t.Errorf("%s: accepted as %v", name, got)
		}
	}
}
