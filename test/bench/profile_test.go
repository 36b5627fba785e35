package bench

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"ackgate/test/bench/report"
	"ackgate/test/helpers/proxytest"
)

// BenchmarkProfile takes a CPU profile of ackgate under each of BenchmarkSpeed's loads, and prints
// where the time goes. It also merges the profiles for profile-guided optimisation.
//
// sarama's share grows with the records in a request, because it passes each record through five
// channels. That is what limits large requests.
func BenchmarkProfile(b *testing.B) {
	dir := cmp.Or(*profilesDir, b.TempDir())
	check(b, os.MkdirAll(dir, 0o755))
	brokers, _ := startSink(b, usualLayout)
	table := report.NewTable("CPU profiles.", "Load", "Requests/s while profiled", "File")
	merged := filepath.Join(dir, "merged.pprof")
	merge := []string{"tool", "pprof", "-proto", "-symbolize=none", "-output=" + merged}
	headings := []any{"Part"}
	var sharesByLoad []map[string]float64
	for _, records := range requestSizes {
		w := usual(records)
		s := ackgate.with("--pprof").start(b, brokers)
		s.warm(w)
		answers := make(chan *proxytest.Answer, 1)
		go func() { answers <- s.admin.Admin(fmt.Sprint("/debug/pprof/profile?seconds=", *seconds)) }()
		r := s.saturate(w, *seconds)
		profile := (<-answers).Want(http.StatusOK, "")
		s.stop()

		path := filepath.Join(dir, fmt.Sprintf("records-%d.pprof", records))
		check(b, os.WriteFile(path, []byte(profile.Body), 0o644))
		merge = append(merge, path)
		table.Row(w, report.Number(r.requestRate()), path)

		shares, err := report.ProfileShares([]byte(profile.Body))
		check(b, err)
		headings = append(headings, w)
		sharesByLoad = append(sharesByLoad, shares)
	}
	output, err := exec.Command("go", merge...).CombinedOutput()
	if err != nil {
		b.Fatalf("go tool pprof: %v\n%s", err, output)
	}
	table.Row("both", "", merged)
	show(b, table)
	show(b, sharesTable(headings, sharesByLoad))
}

// sharesTable returns a row for each part of the program, and a column for each load.
func sharesTable(headings []any, sharesByLoad []map[string]float64) *report.Table {
	table := report.NewTable(fmt.Sprintf("Shares of ackgate's processor time, from one profile of %d s each.", *seconds), headings...)
	for _, part := range report.ProfileParts {
		row := []any{part}
		for _, shares := range sharesByLoad {
			row = append(row, fmt.Sprintf("%.0f%%", 100*shares[part]))
		}
		table.Row(row...)
	}
	return table
}
