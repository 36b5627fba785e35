// Package wrk runs the load generator of that name.
package wrk

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// Serial may be once in a request's head, and becomes text that no other has.
const Serial = "{serial}"

const patience = 30 * time.Second

//go:embed script.lua
var script []byte

// Result counts the requests that were answered. Up to one more for each
// connection was under way when the run ended.
type Result struct {
	Requests int
	Took     time.Duration
}

// Run sends whole HTTP requests in a cycle, from one thread. A socket error or
// a status from 400 up is an error; wrk does not tell a 3xx from a 2xx.
func Run(address string, requests [][]byte, connections, seconds int) (Result, error) {
	if _, err := exec.LookPath("wrk"); err != nil {
		return Result{}, fmt.Errorf("the benchmarks need wrk, from the package of that name: %w", err)
	}
	dir, err := os.MkdirTemp("", "ackgate-wrk-")
	if err != nil {
		return Result{}, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	var file []byte
	for _, request := range requests {
		file = fmt.Appendf(file, "%d\n%s", len(request), request)
	}
	scriptPath, requestsPath := filepath.Join(dir, "script.lua"), filepath.Join(dir, "requests")
	if err := errors.Join(os.WriteFile(scriptPath, script, 0o600), os.WriteFile(requestsPath, file, 0o600)); err != nil {
		return Result{}, err
	}

	ctx, cancel := context.WithTimeout(context.Background(), time.Duration(seconds)*time.Second+patience)
	defer cancel()
	output, err := exec.CommandContext(ctx, "wrk", "--threads", "1", "--connections", fmt.Sprint(connections),
		"--duration", fmt.Sprint(seconds), "--timeout", patience.String(), "--script", scriptPath,
		"http://"+address, "--", requestsPath, Serial, rand.Text()).CombinedOutput()
	if err != nil {
		return Result{}, fmt.Errorf("wrk: %w\n%s", err, output)
	}
	return parse(string(output))
}

func parse(output string) (Result, error) {
	_, summary, _ := strings.Cut(output, "\nsummary ")
	var requests, micros, status, connect, read, write, timeout int
	if _, err := fmt.Sscan(summary, &requests, &micros, &status, &connect, &read, &write, &timeout); err != nil {
		return Result{}, fmt.Errorf("no summary from wrk: %w\n%s", err, output)
	}
	if requests == 0 || status+connect+read+write+timeout > 0 {
		return Result{}, fmt.Errorf("void run: %d answers, %d of them errors; socket errors: %d connect, %d read, %d write, %d timeout",
			requests, status, connect, read, write, timeout)
	}
	return Result{requests, time.Duration(micros) * time.Microsecond}, nil
}
