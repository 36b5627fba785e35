// This program writes each VALUE to Kafka through ackgate, and resends only when
// that is safe.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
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
	errNotWritten = errors.New("not written") // the records named are not in Kafka, and never will be
	errUnknown    = errors.New("unknown")     // a resend could double records

	// transient has the codes of failures that can pass with no change to the record.
	transient = []string{
		"body_timeout", "rate_limited", "buffer_full", "not_enough_replicas",
		"kafka_unavailable", "issuer_unavailable", "shutting_down", "expired", "timeout",
	}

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

	Outcome, Code, Detail string
	Results               []struct{ Outcome, Code string }
}

func post(url string, header http.Header, records []record) (answer, error) {
	body, err := json.Marshal(records)
	if err != nil {
		return answer{}, err
	}
	request, err := http.NewRequest(http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return answer{}, err
	}
	request.Header = header
	response, err := client.Do(request)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()

	a := answer{status: response.StatusCode, wait: time.Second}
	if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil {
		a.wait = time.Duration(seconds) * time.Second
	}
	err = json.NewDecoder(response.Body).Decode(&a)
	return a, err
}

// send returns nil once every record is written, or else errNotWritten or errUnknown.
func send(baseURL, topic string, records []record) error {
	url := fmt.Sprintf("%s/topics/%s/records?timeout_ms=%d", strings.TrimSuffix(baseURL, "/"), topic, deadline.Milliseconds())
	header := http.Header{"Content-Type": {"application/json"}}
	if key := os.Getenv("ACKGATE_KEY"); key != "" {
		header.Set("Authorization", "Bearer "+key)
	}

	for attempt := 1; ; attempt++ {
		a, err := post(url, header, records)
		canPass := true
		switch {
		case err != nil:
			return fmt.Errorf("%w: %q may be in Kafka: no answer: %w", errUnknown, records, err)
		case a.status/100 == 2:
			return nil
		case a.Outcome == "not_written":
			canPass = slices.Contains(transient, a.Code)
		case a.Outcome == "partial":
			var left []record
			for i, result := range a.Results {
				if result.Outcome == "not_written" {
					left = append(left, records[i])
					canPass = canPass && slices.Contains(transient, result.Code)
				}
			}
			records = left
		default:
			return fmt.Errorf("%w: %q may be in Kafka: %d %s", errUnknown, records, a.status, a.Detail)
		}

		if !canPass || attempt == attempts {
			return fmt.Errorf("%w: %q: %d %s", errNotWritten, records, a.status, a.Detail)
		}
		time.Sleep(a.wait)
	}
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
