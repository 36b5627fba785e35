// This program writes the VALUEs to Kafka through ackgate, all or none. Every
// attempt has the same Idempotency-Key, so a resend cannot double them.
package main

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	attempts = 5
	deadline = 10 * time.Second
)

var (
	errNotWritten = errors.New("not written") // the records are not in Kafka, and never will be
	errUnknown    = errors.New("unknown")     // a resend with another key could double them

	// transient has the statuses of failures that can pass with no change to the request.
	transient = []int{408, 429, 503, 504}

	client = &http.Client{
		Timeout:       deadline + 5*time.Second, // so that the answer is not lost
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
)

type record struct {
	Value string `json:"value_text"`
}

type answer struct {
	status int
	wait   time.Duration // before a resend

	Outcome, Detail string
}

// post gives no Outcome if no answer of ackgate's came.
func post(request *http.Request, body []byte) answer {
	// Without GetBody, net/http cannot resend unseen, which would hide an attempt
	// that may have been written.
	request = request.Clone(request.Context())
	request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	response, err := client.Do(request)
	if err != nil {
		return answer{wait: time.Second, Detail: "no answer: " + err.Error()}
	}
	defer response.Body.Close()

	a := answer{status: response.StatusCode, wait: time.Second}
	if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil {
		a.wait = time.Duration(seconds) * time.Second
	}
	if err := json.NewDecoder(response.Body).Decode(&a); err != nil {
		a.Detail = "an unreadable answer: " + err.Error()
	}
	a.Detail = fmt.Sprint(a.status, " ", a.Detail)
	return a
}

// send returns nil once the records are written, or else errNotWritten or errUnknown.
func send(baseURL, topic string, records []record) error {
	url := fmt.Sprintf("%s/topics/%s/records?timeout_ms=%d", strings.TrimSuffix(baseURL, "/"), topic, deadline.Milliseconds())
	body, _ := json.Marshal(records) // strings always encode
	request, err := http.NewRequest(http.MethodPost, url, nil)
	if err != nil {
		return fmt.Errorf("%w: %w", errNotWritten, err)
	}
	requestKey := rand.Text()
	request.Header = http.Header{"Content-Type": {"application/json"}, "Idempotency-Key": {requestKey}}
	if key := os.Getenv("ACKGATE_KEY"); key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
	}

	var a answer
	inDoubt := false
	for range attempts {
		time.Sleep(a.wait)
		if a = post(request, body); a.status/100 == 2 {
			return nil
		}
		if a.Outcome != "not_written" {
			inDoubt = true // a later not_written speaks only of its own attempt
		} else if !slices.Contains(transient, a.status) {
			break
		}
	}
	if inDoubt {
		return fmt.Errorf("%w: %q may be in Kafka, with Idempotency-Key %s: %s", errUnknown, records, requestKey, a.Detail)
	}
	return fmt.Errorf("%w: %q: %s", errNotWritten, records, a.Detail)
}

func main() {
	if len(os.Args) < 4 {
		fmt.Fprintln(os.Stderr, "usage: send BASE_URL TOPIC VALUE...")
		os.Exit(2)
	}
	var records []record
	for _, value := range os.Args[3:] {
		records = append(records, record{value})
	}
	if err := send(os.Args[1], os.Args[2], records); err != nil {
		fmt.Fprintln(os.Stderr, err)
		if errors.Is(err, errUnknown) {
			os.Exit(3)
		}
		os.Exit(1)
	}
}
