//go:build clients

package clients

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/http"
	"testing"
	"time"

	"ackgate/test/helpers/proxytest"
	"ackgate/test/helpers/rig"
	"ackgate/test/helpers/tools"
)

// TestAlertmanager runs the recipe in docs/senders.md. Three alerts of one group fire,
// and then one resolves. Each notification must become a record for each alert.
func TestAlertmanager(t *testing.T) {
	t.Parallel()
	recipes := readRecipes(t, "senders.md", "Alertmanager", 2)
	proxyConfig := recipes[0].replace(recipeKeyHash, shipperKeyHash)

	r := rig.New(t, 1)
	r.Kafka.AddTopic("alerts", 1)
	r = r.WithProxy("--config", proxyConfig.save("ackgate.yaml"))

	alertmanagerConfig := recipes[1].
		replace(recipeURL, r.URL).
		replace(recipeKey, shipperKey).
		replace("group_wait: 30s", "group_wait: 1s").
		replace("group_interval: 5m", "group_interval: 1s")
	alertmanagerURL := startAlertmanager(t, alertmanagerConfig.save("alertmanager.yml"))

	startsAt := time.Now()
	postDiskAlerts(t, alertmanagerURL, startsAt, startsAt.Add(time.Hour), "db-1", "db-2", "db-3")
	waitForNotification(r, map[string]string{"db-1": "firing", "db-2": "firing", "db-3": "firing"})

	postDiskAlerts(t, alertmanagerURL, startsAt, time.Now(), "db-2")
	waitForNotification(r, map[string]string{"db-1": "firing", "db-2": "resolved", "db-3": "firing"})
}

// startAlertmanager runs Alertmanager on loopback until the test ends, and returns its URL.
func startAlertmanager(t *testing.T, configPath string) string {
	t.Helper()
	address := tools.FreeAddress(t)
	command := tools.Command(t, "alertmanager",
		"--config.file", configPath,
		"--storage.path", t.TempDir(),
		"--web.listen-address", address,
		// An empty address turns clustering off.
		"--cluster.listen-address=")
	// With an empty environment, no http_proxy variable can send its requests elsewhere.
	command.Env = []string{}
	tools.Serve(t, command)

	url := "http://" + address
	proxytest.Eventually(t, "Alertmanager is ready", func() bool {
		response, err := http.Get(url + "/-/ready")
		if err != nil {
			return false
		}
		defer response.Body.Close()
		return response.StatusCode == http.StatusOK
	})
	return url
}

// postDiskAlerts gives Alertmanager an alert for each instance, as Prometheus would.
// An alert is firing until endsAt, and resolved from then on.
func postDiskAlerts(t *testing.T, alertmanagerURL string, startsAt, endsAt time.Time, instances ...string) {
	t.Helper()
	var alerts []map[string]any
	for _, instance := range instances {
		alerts = append(alerts, map[string]any{
			"labels":      map[string]string{"alertname": "DiskFull", "instance": instance},
			"annotations": map[string]string{"summary": diskAlertSummary(instance)},
			"startsAt":    startsAt,
			"endsAt":      endsAt,
		})
	}
	body, err := json.Marshal(alerts)
	if err != nil {
		t.Fatal(err)
	}
	response, err := http.Post(alertmanagerURL+"/api/v2/alerts", "application/json", bytes.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		t.Fatalf("Alertmanager answered %s to %s", response.Status, body)
	}
}

func diskAlertSummary(instance string) string {
	return `The disk "/" of ` + instance + " is > 90% full."
}

// waitForNotification waits until the topic has a run of records, one for each instance,
// with these statuses. The run may be anywhere, because Alertmanager decides how often
// it notifies.
func waitForNotification(r rig.Rig, wantStatuses map[string]string) {
	r.T.Helper()
	proxytest.Eventually(r.T, "the topic has a record for each alert of the notification", func() bool {
		alerts := readAlerts(r)
		for start := 0; start+len(wantStatuses) <= len(alerts); start++ {
			statuses := map[string]string{}
			for _, alert := range alerts[start : start+len(wantStatuses)] {
				statuses[alert.Labels.Instance] = alert.Status
			}
			if maps.Equal(statuses, wantStatuses) {
				return true
			}
		}
		return false
	})
}

// A storedAlert is the value of a record in the topic.
type storedAlert struct {
	Status      string
	Fingerprint string
	Labels      struct{ Instance string }
	Annotations struct{ Summary string }
}

// readAlerts returns the alerts in the topic. It ends the test unless every record is
// one whole alert, with the alert's fingerprint as its key.
func readAlerts(r rig.Rig) []storedAlert {
	r.T.Helper()
	var alerts []storedAlert
	for _, record := range proxytest.ReadLog(r.T, r.Kafka.Addrs(), "alerts") {
		var alert storedAlert
		err := json.Unmarshal(record.Value, &alert)
		if err != nil {
			r.T.Fatalf("a record is not an alert: %v: %s", err, record.Value)
		}
		if alert.Annotations.Summary != diskAlertSummary(alert.Labels.Instance) {
			r.T.Fatalf("a record is not one of the alerts that were posted: %s", record.Value)
		}
		if alert.Fingerprint == "" || string(record.Key) != alert.Fingerprint {
			r.T.Fatalf("the key is %q, want the fingerprint of %s", record.Key, record.Value)
		}
		alerts = append(alerts, alert)
	}
	return alerts
}
