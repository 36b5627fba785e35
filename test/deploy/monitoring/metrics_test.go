//go:build deploy

package monitoring

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"ackgate/test/helpers/tools"
)

var (
	metricName = regexp.MustCompile(`\b(?:ackgate|go|process)_[a-z0-9_]+`)
	selector   = regexp.MustCompile(`\w+\{[^{}]*\}`)
	metricType = regexp.MustCompile(`(?m)^# TYPE (ackgate_\w+) (\w+)$`)
	kafkaError = regexp.MustCompile("`([A-Z]+_[A-Z_]+)`")
	manualRow  = regexp.MustCompile("(?m)^\\| `(ackgate_\\w+)` \\| (\\w+) \\|([^|]*)\\|")
)

func TestTheScrape(t *testing.T) {
	t.Parallel()
	s := startStack(t)

	// promtool's cases make up their series, so they cannot show a misspelt label.
	// This comes before any traffic: an increase needs a series that began at zero.
	// The series of a topic or a source begin with its traffic, and are checked after it.
	t.Run("has the series that alerts select, from the start", func(t *testing.T) {
		for _, r := range readRules(t) {
			for _, series := range selector.FindAllString(r.Expr, -1) {
				beginsWithTraffic := strings.HasPrefix(series, "ackgate_records_total") || strings.HasPrefix(series, "ackgate_source_")
				if !beginsWithTraffic && len(s.prometheus.query(t, series)) == 0 {
					t.Errorf("%s: nothing matches %s", r.Alert, series)
				}
			}
		}
	})

	s.exercise(t)
	scrape := s.proxy.Admin("/metrics").Body
	families := metricType.FindAllStringSubmatch(scrape, -1)
	if len(families) == 0 {
		t.Fatalf("there is no ackgate metric in:\n%s", scrape)
	}

	t.Run("passes promtool check metrics", func(t *testing.T) {
		command := tools.Command(t, "promtool", "check", "metrics")
		command.Stdin = strings.NewReader(scrape)
		if output, err := command.CombinedOutput(); err != nil || len(output) > 0 {
			t.Errorf("%v\n%s", err, output)
		}
	})

	t.Run("has what the alerts, the dashboard and the docs name", func(t *testing.T) {
		known := s.prometheus.labelValues(t, `{job="`+staticJob+`"}`, "__name__")
		for _, family := range families {
			known = append(known, family[1])
		}
		for _, file := range []string{alertsFile, alertCasesFile, dashboardFile, manualFile, runbookFile, "docs/api.md", "docs/outcomes.md"} {
			for _, name := range metricName.FindAllString(read(t, file), -1) {
				if !slices.Contains(known, name) {
					t.Errorf("%s names %s, which is not scraped", file, name)
				}
			}
		}
		for _, file := range []string{alertsFile, manualFile, runbookFile} {
			for _, series := range selector.FindAllString(read(t, file), -1) {
				if len(s.prometheus.query(t, series)) == 0 {
					t.Errorf("%s: nothing matches %s", file, series)
				}
			}
		}
	})

	t.Run("spells Kafka's errors as the docs do", func(t *testing.T) {
		codes := s.prometheus.labelValues(t, "ackgate_kafka_errors_total", "code")
		for _, name := range kafkaError.FindAllStringSubmatch(read(t, manualFile)+read(t, runbookFile), -1) {
			if !slices.Contains(codes, name[1]) {
				t.Errorf("the docs name %s, and the codes are %q", name[1], codes)
			}
		}
	})

	t.Run("is all in the manual, with types and labels", func(t *testing.T) {
		documented := map[string]string{}
		for _, row := range manualRow.FindAllStringSubmatch(read(t, manualFile), -1) {
			documented[row[1]] = describe(row[2], regexp.MustCompile(`\w+`).FindAllString(row[3], -1))
		}
		for _, family := range families {
			name, kind := family[1], family[2]
			var labels []string
			s.prometheus.get(t, "labels", map[string][]string{"match[]": {`{job="` + staticJob + `", __name__=~"` + name + `(_count)?"}`}}, &labels)
			labels = slices.DeleteFunc(labels, func(label string) bool { return label == "__name__" || label == "job" || label == "instance" })
			if scraped := describe(kind, labels); documented[name] != scraped {
				t.Errorf("%s is %q, and %s says %q", name, scraped, manualFile, documented[name])
			}
		}
	})
}

func describe(kind string, labels []string) string {
	slices.Sort(labels)
	return kind + "(" + strings.Join(labels, ", ") + ")"
}
