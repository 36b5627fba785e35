package once

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"ackgate/test/proxytest"
)

// Post sends a body to /transactions, with a key unless that is empty. It may be
// called from any goroutine.
func Post(t testing.TB, proxy *proxytest.Proxy, key string, deadline time.Duration, body string) *proxytest.Answer {
	t.Helper()
	request, err := http.NewRequest(http.MethodPost, fmt.Sprintf("%s/transactions?timeout_ms=%d", proxy.URL, deadline.Milliseconds()), strings.NewReader(body))
	if err != nil {
		panic(err)
	}
	if key != "" {
		request.Header.Set("Idempotency-Key", key)
	}
	started := time.Now()
	response, err := proxy.Client.Do(request)
	if err != nil {
		t.Error(err)
		response = &http.Response{Body: http.NoBody}
	}
	defer response.Body.Close()
	answer := proxy.ReadAnswer(response)
	answer.Took = time.Since(started)
	return answer
}

// Across returns a transaction that has the value once for each of the topics.
func Across(value string, topics ...string) string {
	records := make([]string, len(topics))
	for i, topic := range topics {
		records[i] = fmt.Sprintf(`{"topic":%q,"value_text":%q}`, topic, value)
	}
	return `{"records":[` + strings.Join(records, ",") + `]}`
}
