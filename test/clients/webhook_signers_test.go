//go:build clients

package clients

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"testing"

	"ackgate/test/helpers/tools"
)

// A webhook is a delivery that a vendor's library is asked to sign.
type webhook struct {
	Secret string `json:"secret"`
	Body   string `json:"body"`
	Time   int64  `json:"time"` // seconds since 1970
	ID     string `json:"id"`
	URL    string `json:"url"`
}

// webhookSigners runs the vendors' libraries. They only compute signatures, and call no vendor.
type webhookSigners struct {
	python  string // an interpreter that has the packages of webhook-python
	octokit string // a copy of webhook-octokit that has its package
}

func installWebhookSigners(t *testing.T) webhookSigners {
	t.Helper()
	return webhookSigners{python: installPython(t, "webhook-python"), octokit: installNode(t, "webhook-octokit")}
}

// sign returns the headers that sign a delivery, as names and values in turn. The signer is octokit,
// or one of those in webhook-python/sign.py.
func (s webhookSigners) sign(t *testing.T, signer string, delivery webhook) []string {
	t.Helper()
	input, err := json.Marshal(delivery)
	if err != nil {
		t.Fatal(err)
	}
	command := s.command(t, signer)
	command.Stdin = bytes.NewReader(input)
	printed := tools.Output(t, command)

	var valuesByName map[string]string
	err = json.Unmarshal([]byte(printed), &valuesByName)
	if err != nil {
		t.Fatalf("%s printed %q: %v", signer, printed, err)
	}
	var headers []string
	for name, value := range valuesByName {
		headers = append(headers, name, value)
	}
	return headers
}

func (s webhookSigners) command(t *testing.T, signer string) *exec.Cmd {
	if signer == "octokit" {
		return tools.Command(t, "node", filepath.Join(s.octokit, "sign.mjs"))
	}
	command := tools.Command(t, s.python, "webhook-python/sign.py", signer)
	command.Env = []string{"PYTHONDONTWRITEBYTECODE=1", "PYTHONUTF8=1"}
	return command
}
