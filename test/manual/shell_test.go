//go:build clients

package manual

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"ackgate/test/helpers/tools"
)

// commandTimeout is how long one command of an example may take.
const commandTimeout = 2 * time.Minute

// A shell is one bash in an empty folder, with a server of its own. Variables and files last from
// one command to the next, as they do for a reader.
type shell struct {
	t *testing.T
	// folder is where the commands run. scratch has the test's own files.
	folder, scratch string
	// toActual turns the manual's addresses into the server's, and toDocumented turns them back.
	toActual, toDocumented *strings.Replacer

	input    io.Writer
	statuses *bufio.Scanner
	// kill ends the shell and all that it has started.
	kill func()
}

// A result is what one command did.
type result struct {
	status         int
	stdout, stderr string
}

func startShell(t *testing.T, program string) *shell {
	t.Helper()
	api, admin := tools.FreeAddress(t), tools.FreeAddress(t)
	apiByName := strings.Replace(api, "127.0.0.1", "localhost", 1)
	adminByName := strings.Replace(admin, "127.0.0.1", "localhost", 1)
	s := &shell{
		t:            t,
		folder:       t.TempDir(),
		scratch:      t.TempDir(),
		toActual:     strings.NewReplacer("localhost:8080", apiByName, "localhost:8081", adminByName),
		toDocumented: strings.NewReplacer(apiByName, "localhost:8080", adminByName, "localhost:8081"),
	}

	bash := tools.Command(t, "bash", "--norc")
	bash.Dir = s.folder
	bash.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + s.scratch, "LC_ALL=C",
		"PROGRAM=" + program, "SCRATCH=" + s.scratch, "API_ADDRESS=" + api, "ADMIN_ADDRESS=" + admin,
	}
	bash.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := bash.StdinPipe()
	must(t, err)
	output, err := bash.StdoutPipe()
	must(t, err)
	must(t, bash.Start())
	s.input = input
	s.statuses = bufio.NewScanner(output)
	s.kill = func() { _ = syscall.Kill(-bash.Process.Pid, syscall.SIGKILL) }
	t.Cleanup(func() {
		s.kill()
		_ = bash.Wait()
	})

	prelude, err := os.ReadFile("prelude.sh")
	must(t, err)
	started := s.run(string(prelude)+"ackgate --dev\n", false)
	if started.status != 0 {
		t.Fatalf("ackgate --dev did not start: %s", started.stderr)
	}
	return s
}

// writeFile puts a file in the shell's folder.
func (s *shell) writeFile(name, text string) {
	s.t.Helper()
	must(s.t, os.WriteFile(filepath.Join(s.folder, name), []byte(s.toActual.Replace(text)), 0o600))
}

// run waits for one command. With failsOnHTTPError, curl fails if it gets a status of 400 or more.
func (s *shell) run(command string, failsOnHTTPError bool) result {
	s.t.Helper()
	curlOptions := "silent\nshow-error\n"
	if failsOnHTTPError {
		curlOptions += "fail-with-body\n"
	}
	must(s.t, os.WriteFile(filepath.Join(s.scratch, ".curlrc"), []byte(curlOptions), 0o600))
	must(s.t, os.WriteFile(filepath.Join(s.scratch, "command"), []byte(s.toActual.Replace(command)), 0o600))

	timer := time.AfterFunc(commandTimeout, s.kill)
	defer timer.Stop()
	_, err := fmt.Fprintln(s.input, `source "$SCRATCH/command" >"$SCRATCH/stdout" 2>"$SCRATCH/stderr" </dev/null; echo $?`)
	must(s.t, err)
	hasEnded := s.statuses.Scan()
	if !hasEnded {
		s.t.Fatalf("this command ended the shell, or ran for %v:\n%s", commandTimeout, command)
	}
	status, err := strconv.Atoi(s.statuses.Text())
	must(s.t, err)
	return result{status: status, stdout: s.read("stdout"), stderr: s.read("stderr")}
}

func (s *shell) read(name string) string {
	s.t.Helper()
	text, err := os.ReadFile(filepath.Join(s.scratch, name))
	must(s.t, err)
	return s.toDocumented.Replace(string(text))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
