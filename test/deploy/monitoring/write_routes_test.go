//go:build deploy

package monitoring

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"ackgate/test/helpers/proxytest"
)

// tagsWithoutWrites are the tags in the two OpenAPI documents whose POST routes write no records.
var tagsWithoutWrites = []string{"groups", "consumers", "topics", "left-out"}

var routeMatcher = regexp.MustCompile(`route=~"([^"]*)"`)

func TestQueriesAboutWritesSelectExactlyTheRoutesThatWrite(t *testing.T) {
	queries := map[string]string{}
	for _, r := range readRules(t) {
		queries[r.Alert] = r.Expr
	}
	for _, p := range readDashboard(t).Panels {
		for _, target := range p.Targets {
			queries[p.Title] += target.Expr
		}
	}

	for _, name := range []string{"AckgateWritesFailing", "Writes", "Writes failing", "Writes by status", "Whole write"} {
		matchers := routeMatcher.FindAllStringSubmatch(queries[name], -1)
		if len(matchers) == 0 || len(matchers) != strings.Count(queries[name], "ackgate_http_request") {
			t.Errorf("%s does not name its routes in every selector: %s", name, queries[name])
		}
		for _, matcher := range matchers {
			wantOnlyWriteRoutes(t, proxytest.Spec(), name, matcher[1])
			wantOnlyWriteRoutes(t, proxytest.CompatSpec(), name, matcher[1])
		}
	}
}

// wantOnlyWriteRoutes checks a query's regular expression against every POST route in an OpenAPI document.
func wantOnlyWriteRoutes(t *testing.T, document *proxytest.Document, query, expression string) {
	t.Helper()
	// Prometheus matches a regular expression against a label's whole value.
	pattern := regexp.MustCompile("^(?:" + expression + ")$")
	isWithoutWrites := func(tag string) bool { return slices.Contains(tagsWithoutWrites, tag) }
	for route, item := range document.Paths.Map() {
		if item.Post == nil {
			continue
		}
		isWrite := !slices.ContainsFunc(item.Post.Tags, isWithoutWrites)
		isSelected := pattern.MatchString(route)
		if isSelected != isWrite {
			t.Errorf("%s: POST %s writes records: %t; it is selected: %t", query, route, isWrite, isSelected)
		}
	}
}
