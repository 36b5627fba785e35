//go:build deploy

package release

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"ackgate/test/helpers/fakekafka"
	"ackgate/test/helpers/markdown"
	"ackgate/test/helpers/proxytest"
	"ackgate/test/helpers/tools"
)

// TestTheREADMEsCommands runs the README's sh blocks in a fresh clone, with no compiler but Go's on
// PATH. test/manual runs its console blocks.
func TestTheREADMEsCommands(t *testing.T) {
	source := clone(t)
	kafka := fakekafka.Start(t, 1)
	kafka.AddTopic("orders", 1)
	reader := readmeReader{t: t, folder: source, path: pathWithOnlyGo(t), broker: kafka.Addrs()[0]}

	commands := shellCommandsOf(t, filepath.Join(source, "README.md"))
	if !slices.Contains(commands, "make run") || !slices.Contains(commands, "make test") {
		t.Fatalf("the README must show make run and make test, and it shows %q", commands)
	}
	for _, line := range commands {
		switch {
		case line == "make run":
			// This build fills Go's cache, so the wait for the program to listen is short. Its result is
			// removed, because make run must build the program itself.
			reader.run("make build")
			must(t, os.RemoveAll(filepath.Join(source, "bin")))
			reader.serveAndWrite(line)
		case line == "make test":
			// The whole suite takes many minutes, and .ci/run has run it. One test over HTTP shows
			// that it also works without a C compiler.
			output := reader.run("GOFLAGS='-run=^TestDevSaysThatDataIsInMemory$' " + line)
			if !strings.Contains(output, "WITHOUT the race detector") || !passedWithATest.MatchString(output) {
				t.Errorf("%s printed:\n%s", line, output)
			}
		case strings.HasPrefix(line, "bin/ackgate --brokers"):
			reader.serveAndWrite(line)
		default:
			reader.run(line)
		}
	}
	proxytest.WantValues(t, kafka.Addrs(), "orders", "1")
}

// passedWithATest does not match a line that ends in "[no tests to run]".
var passedWithATest = regexp.MustCompile(`(?m)^ok\s+ackgate/test/e2e\s+\S+$`)

// shellCommandsOf returns the lines of a page's sh blocks, without their comments.
func shellCommandsOf(t *testing.T, path string) []string {
	var commands []string
	for _, block := range markdown.Read(t, path).Blocks {
		if block.Language != "sh" {
			continue
		}
		for line := range strings.Lines(block.Text) {
			command, _, _ := strings.Cut(line, "#")
			commands = append(commands, strings.TrimSpace(command))
		}
	}
	return commands
}

// pathWithOnlyGo returns a folder that has Go, and the few programs that the Makefile itself needs.
func pathWithOnlyGo(t *testing.T) string {
	folder := t.TempDir()
	for _, name := range []string{"go", "make", "sh", "sed", "echo"} {
		must(t, os.Symlink(tools.Path(t, name), filepath.Join(folder, name)))
	}
	return folder
}

// A readmeReader types the README's commands.
type readmeReader struct {
	t            *testing.T
	folder, path string
	// broker stands in for the README's kafka:9092.
	broker string
}

func (r readmeReader) command(line string) *exec.Cmd {
	command := tools.Command(r.t, "sh", "-c", strings.ReplaceAll(line, "kafka:9092", r.broker))
	command.Dir = r.folder
	command.Env = append(os.Environ(), "PATH="+r.path, "MAKEFLAGS=")
	return command
}

func (r readmeReader) run(line string) string {
	r.t.Helper()
	return tools.Output(r.t, r.command(line))
}

// serveAndWrite runs a command that starts ackgate, writes one record through it, and ends it as
// Ctrl+C does.
func (r readmeReader) serveAndWrite(line string) {
	r.t.Helper()
	address := tools.FreeAddress(r.t)
	command := r.command(line)
	command.Env = append(command.Env, "ACKGATE_LISTEN="+address, "ACKGATE_ADMIN_LISTEN=127.0.0.1:0")
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stop := tools.Serve(r.t, command)
	defer stop()
	defer func() { _ = syscall.Kill(-command.Process.Pid, syscall.SIGINT) }()

	proxytest.WaitListening(r.t, line, address)
	proxytest.At(r.t, "http://"+address).Write("orders", `{"value":1}`).WantOK()
}
