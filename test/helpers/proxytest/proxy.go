// Package proxytest starts the whole proxy for a test, calls it over HTTP,
// checks each answer against the OpenAPI documents, and reads what Kafka holds.
package proxytest

import (
	"bytes"
	"context"
	"encoding/json"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"ackgate/internal/app"
	"ackgate/internal/config"
)

// Patience bounds every wait in a test. Only a failing test takes this long.
const Patience = 30 * time.Second

// Proxy is a running ackgate.
type Proxy struct {
	t             testing.TB
	URL, AdminURL string
	Client        *http.Client
	// Stop shuts it down as SIGTERM does, and waits. It may be called again.
	Stop func()

	log lockedBuffer
}

// commonArgs come first, so that a test's own overrule them.
var commonArgs = []string{"--listen=127.0.0.1:0", "--admin-listen=127.0.0.1:0", "--drain-delay=0s", "--log-format=json"}

// At returns a Proxy for a server that the test runs itself.
func At(t testing.TB, url string) *Proxy {
	transport := &http.Transport{MaxIdleConnsPerHost: 256}
	t.Cleanup(transport.CloseIdleConnections)
	return &Proxy{t: t, URL: url, Client: &http.Client{Transport: transport, Timeout: 3 * time.Minute}}
}

// Start runs the proxy in this process until the test ends, and waits until it
// is ready.
func Start(t testing.TB, args ...string) *Proxy {
	t.Helper()
	p := StartUnready(t, args...)
	p.WaitReady()
	return p
}

// StartUnready is Start without the wait.
func StartUnready(t testing.TB, args ...string) *Proxy {
	t.Helper()
	return StartIn(t, nil, args...)
}

// StartIn is StartUnready with an environment, as os.Environ gives it.
func StartIn(t testing.TB, env []string, args ...string) *Proxy {
	t.Helper()
	c, err := config.Load(append(commonArgs[:len(commonArgs):len(commonArgs)], args...), nil)
	if err != nil {
		t.Fatal(err)
	}
	p := At(t, "")
	running, err := app.Start(c, env, &p.log)
	if err != nil {
		t.Fatal(err)
	}
	p.URL, p.AdminURL = "http://"+running.APIAddress(), "http://"+running.AdminAddress()

	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan error, 1)
	go func() { stopped <- running.Wait(ctx) }()
	p.stopWith(func() error {
		cancel()
		return <-stopped
	})
	return p
}

func (p *Proxy) stopWith(stop func() error) {
	p.Stop = sync.OnceFunc(func() {
		// An unused connection would hold up the shutdown for seconds.
		p.Client.CloseIdleConnections()
		if err := stop(); err != nil {
			p.t.Errorf("stopping the proxy: %v", err)
		}
	})
	p.t.Cleanup(func() {
		p.Stop()
		if log := p.Log(); p.t.Failed() {
			p.t.Logf("the end of the proxy's log:\n%s", log[max(0, len(log)-3000):])
		}
	})
}

// WaitListening waits until the admin port, which opens last, takes connections.
func (p *Proxy) WaitListening() {
	p.t.Helper()
	WaitListening(p.t, "the proxy", strings.TrimPrefix(p.AdminURL, "http://"))
}

// DevBrokers returns the address of the in-memory broker of a proxy that runs with --dev, as a list
// for a Kafka client.
func (p *Proxy) DevBrokers() []string {
	p.t.Helper()
	brokers := p.LogLine("msg", "ackgate is listening")["brokers"].([]any)
	return []string{brokers[0].(string)}
}

// WaitListening waits until a server accepts a TCP connection at an address.
func WaitListening(t testing.TB, server, address string) {
	t.Helper()
	Eventually(t, server+" listens", func() bool {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			return false
		}
		err = conn.Close()
		return err == nil
	})
}

// WaitReady waits for /readyz.
func (p *Proxy) WaitReady() {
	p.t.Helper()
	Eventually(p.t, "the proxy is ready", func() bool { return p.Admin("/readyz").Status == http.StatusOK })
}

// Log is everything that the proxy has written so far.
func (p *Proxy) Log() string { return p.log.String() }

// LogLine waits for the last JSON log line whose field has this value, and returns
// its fields.
func (p *Proxy) LogLine(field, value string) map[string]any {
	p.t.Helper()
	var found map[string]any
	Eventually(p.t, "a log line has the "+field+" "+value, func() bool {
		for line := range strings.Lines(p.Log()) {
			var fields map[string]any
			err := json.Unmarshal([]byte(line), &fields)
			if err == nil && fields[field] == value {
				found = fields
			}
		}
		return found != nil
	})
	return found
}

// Metric is the sum of the series whose line starts with prefix. A space at its
// end keeps longer names out.
func (p *Proxy) Metric(prefix string) float64 {
	p.t.Helper()
	lines := regexp.MustCompile(`(?m)^`+regexp.QuoteMeta(prefix)+`(?:.* )?(\S+)$`).FindAllStringSubmatch(p.Admin("/metrics").Body, -1)
	if lines == nil {
		p.t.Fatalf("no metric starts with %s", prefix)
	}
	var sum float64
	for _, line := range lines {
		value, err := strconv.ParseFloat(line[1], 64)
		if err != nil {
			p.t.Fatal(err)
		}
		sum += value
	}
	return sum
}

// WaitMetric waits until Metric gives want.
func (p *Proxy) WaitMetric(prefix string, want float64) {
	p.t.Helper()
	Eventually(p.t, prefix+" is "+strconv.FormatFloat(want, 'f', -1, 64), func() bool { return p.Metric(prefix) == want })
}

// Series lists the names and labels of all metrics.
func (p *Proxy) Series() []string {
	var series []string
	for line := range strings.Lines(p.Admin("/metrics").Body) {
		if !strings.HasPrefix(line, "#") {
			series = append(series, line[:strings.LastIndexByte(line, ' ')])
		}
	}
	return series
}

// Eventually fails the test unless holds becomes true within Patience.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
