//go:build deploy

package monitoring

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var (
	labelValuesQuery = regexp.MustCompile(`^label_values\((.+), (\w+)\)$`)
	legendLabel      = regexp.MustCompile(`\{\{(\w+)\}\}`)
)

func TestEachPanelIsDescribedAndFollowsTheVariables(t *testing.T) {
	const source = "${datasource}"
	d := readDashboard(t)
	if !slices.ContainsFunc(d.Templating.List, func(v variable) bool { return v.Name == "datasource" && v.Type == "datasource" }) {
		t.Error("there is no datasource variable")
	}
	for _, v := range d.Templating.List {
		if v.Type == "query" && v.Datasource.UID != source {
			t.Errorf("variable %s has the data source %q", v.Name, v.Datasource.UID)
		}
	}
	for _, p := range d.Panels {
		if p.Datasource.UID != source || p.Description == "" || p.FieldConfig.Defaults.Unit == "" || len(p.Targets) == 0 {
			t.Errorf("a panel needs %s, a description, a unit and a query: %+v", source, p)
		}
		for _, target := range p.Targets {
			if strings.Count(target.Expr, "{") != strings.Count(target.Expr, `{namespace=~"$namespace", job=~"$job", instance=~"$instance"`) {
				t.Errorf("%s: a selector ignores the variables in %s", p.Title, target.Expr)
			}
		}
	}
}

func TestEveryDashboardQueryReturnsData(t *testing.T) {
	t.Parallel()
	s, d := startStack(t), readDashboard(t)
	s.exercise(t)

	for _, c := range []struct {
		name   string
		chosen map[string]string // the other variables are at All
		jobs   []string
	}{
		{"everything", nil, []string{staticJob, clusterJob}},
		{"one namespace", map[string]string{"namespace": namespace}, []string{clusterJob}},
		{"a job with no namespace", map[string]string{"job": staticJob}, []string{staticJob}},
		{"one instance", map[string]string{"job": clusterJob, "instance": strings.TrimPrefix(s.proxy.AdminURL, "http://")}, []string{clusterJob}},
	} {
		t.Run(c.name, func(t *testing.T) {
			expand := resolveVariables(t, s.prometheus, d, c.chosen)
			if jobs := s.prometheus.labelValues(t, expand(`up{namespace=~"$namespace", job=~"$job", instance=~"$instance"}`), "job"); !slices.Equal(jobs, c.jobs) {
				t.Errorf("the variables select the jobs %q, want %q", jobs, c.jobs)
			}
			for _, p := range d.Panels {
				for _, target := range p.Targets {
					if err := checkDrawable(s.prometheus.query(t, expand(target.Expr)), target.LegendFormat); err != nil {
						t.Errorf("%s: %v: %s", p.Title, err, expand(target.Expr))
					}
				}
			}
		})
	}
}

// resolveVariables runs the variables' queries in order, and returns a function
// that fills them in as Grafana does.
func resolveVariables(t *testing.T, p prometheus, d dashboard, chosen map[string]string) func(string) string {
	t.Helper()
	values := map[string]string{"__rate_interval": "5m"}
	expand := func(query string) string {
		return os.Expand(query, func(name string) string {
			if values[name] == "" {
				t.Fatalf("$%s is not defined for %s", name, query)
			}
			return values[name]
		})
	}
	for _, v := range d.Templating.List {
		if v.Type != "query" {
			continue
		}
		parts := labelValuesQuery.FindStringSubmatch(expand(v.Query))
		if parts == nil {
			t.Fatalf("variable %s is not a label_values query: %s", v.Name, v.Query)
		}
		options := p.labelValues(t, parts[1], parts[2])
		switch choice := chosen[v.Name]; {
		case len(options) == 0, choice != "" && !slices.Contains(options, choice):
			t.Fatalf("variable %s offers %q; the choice is %q", v.Name, options, choice)
		case choice != "":
			values[v.Name] = anyOf(choice)
		case v.AllValue != "":
			values[v.Name] = v.AllValue
		default:
			values[v.Name] = anyOf(options...)
		}
	}
	return expand
}

// anyOf returns a regular expression, escaped for a PromQL string.
func anyOf(options ...string) string {
	var quoted []string
	for _, option := range options {
		quoted = append(quoted, strings.ReplaceAll(regexp.QuoteMeta(option), `\`, `\\`))
	}
	return "(" + strings.Join(quoted, "|") + ")"
}

// checkDrawable wants more than zeros, which any series that exists would give.
func checkDrawable(samples []sample, legend string) error {
	moved := false
	for _, s := range samples {
		value, err := strconv.ParseFloat(fmt.Sprint(s.Value[1]), 64)
		if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
			return fmt.Errorf("%v is %v", s.Metric, s.Value[1])
		}
		moved = moved || value > 0
		for _, label := range legendLabel.FindAllStringSubmatch(legend, -1) {
			if s.Metric[label[1]] == "" {
				return fmt.Errorf("the legend names %s, which %v lacks", label[1], s.Metric)
			}
		}
	}
	if !moved {
		return fmt.Errorf("none of its %d series is above zero", len(samples))
	}
	return nil
}
