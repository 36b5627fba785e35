//go:build clients

package manual

import (
	"flag"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ackgate/test/helpers/markdown"
	"ackgate/test/helpers/proxytest"
	"ackgate/test/helpers/tools"
)

var programFlag = flag.String("program", "", "the absolute path of a built ackgate, to save building one")

// curlTimedOut is curl's exit status after --max-time, which is how an example ends an event stream.
const curlTimedOut = 28

// An example is one command of a console block, with the output that the page shows for it.
type example struct {
	line            int
	command, output string
}

// TestExamples runs each page's console blocks in order, against a fresh server with --dev.
func TestExamples(t *testing.T) {
	program := *programFlag
	if program == "" {
		program = proxytest.Build(t)
	}
	for _, path := range pagePaths(t) {
		t.Run(strings.ReplaceAll(strings.TrimPrefix(path, "docs/"), "/", "-"), func(t *testing.T) {
			t.Parallel()
			runPage(t, program, path)
		})
	}
}

func runPage(t *testing.T, program, path string) {
	blocks := markdown.Read(t, filepath.Join(root, path)).Blocks
	shell := startShell(t, program)
	for _, block := range blocks {
		isShell := slices.Contains([]string{"sh", "bash", "shell", ""}, block.Language)
		switch {
		case block.File != "":
			shell.writeFile(block.File, block.Text)
		case block.Language == "console":
			for _, e := range examplesOf(t, block) {
				failure := check(shell, e)
				if failure != "" {
					t.Errorf("%s:%d:\n$ %s%s", path, e.line, e.command, failure)
				}
			}
		case strings.HasPrefix(block.Text, "$ "):
			t.Errorf("%s:%d: this block starts with a prompt and is not run; make it a console block", path, block.Line)
		case isShell && strings.Contains(block.Text, "localhost:8080"):
			t.Errorf("%s:%d: this block uses localhost:8080 and is not run; make it a console block", path, block.Line)
		}
	}
}

// check runs an example. It returns what went wrong, or an empty string.
func check(s *shell, e example) string {
	// An output of "..." alone matches anything, even an error, so it counts as no output.
	showsOutput := strings.Trim(withoutSpace(e.output), ".") != ""
	got := s.run(e.command, !showsOutput)
	if showsOutput && !matches(e.output, got.stdout) {
		return fmt.Sprintf("The page shows:\n%sThe command printed:\n%s%s", e.output, got.stdout, got.stderr)
	}
	isEndOfStream := got.status == curlTimedOut && strings.Contains(e.command, "--max-time")
	if got.status == 0 || isEndOfStream {
		return ""
	}
	return fmt.Sprintf("The command's exit status is %d, and it printed:\n%s%s", got.status, got.stdout, got.stderr)
}

// examplesOf divides a console block into commands, each of which starts with "$ ".
func examplesOf(t *testing.T, block markdown.Block) []example {
	t.Helper()
	var examples []example
	isInCommand := false
	lineNumber := block.Line
	for line := range strings.Lines(block.Text) {
		lineNumber++
		command, hasPrompt := strings.CutPrefix(line, "$ ")
		if hasPrompt && !isInCommand {
			examples = append(examples, example{line: lineNumber})
			isInCommand = true
			line = command
		}
		if len(examples) == 0 {
			t.Fatalf("the console block at line %d does not start with a command", block.Line)
		}
		last := &examples[len(examples)-1]
		if isInCommand {
			last.command += line
			isInCommand = !isWholeCommand(t, last.command)
		} else {
			last.output += line
		}
	}
	if isInCommand {
		t.Fatalf("bash cannot read the last command of the block at line %d", block.Line)
	}
	return examples
}

// isWholeCommand asks bash whether it would wait for more lines, as it does inside quotes.
func isWholeCommand(t *testing.T, command string) bool {
	t.Helper()
	if strings.HasSuffix(command, "\\\n") {
		return false
	}
	// An unfinished here-document gives a warning, and no error.
	warnings, err := tools.Command(t, "bash", "-n", "-c", command).CombinedOutput()
	return err == nil && len(warnings) == 0
}

// matches reports whether a command printed what a page shows. White space does not count, and
// "..." stands for any text.
func matches(shown, printed string) bool {
	quoted := regexp.QuoteMeta(withoutSpace(shown))
	pattern := "^" + strings.ReplaceAll(quoted, `\.\.\.`, ".*") + "$"
	return regexp.MustCompile(pattern).MatchString(withoutSpace(printed))
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }

// This keeps TestExamples from passing whatever the pages say.
func TestWrongExamplesFail(t *testing.T) {
	t.Parallel()
	const block = `$ curl localhost:8080/topics/orders/records -d '{"value": 1}'
{"topic":"orders",..."offset":7}]}
$ curl localhost:8080/topics/orders/records \
    -d 'no JSON'
$ curl localhost:8080/no/such/route | cat
$ curl localhost:8080/no/such/route
...
$ echo one && false
one
$ ackgate --dev --no-such-flag
$ cat <<END
$ one
END
one
`
	examples := examplesOf(t, markdown.Block{Text: block})
	if len(examples) != 7 {
		t.Fatalf("found %d commands, want 7", len(examples))
	}
	shell := startShell(t, proxytest.Build(t))
	for _, e := range examples {
		failure := check(shell, e)
		if failure == "" {
			t.Errorf("this wrong example passed:\n%s%s", e.command, e.output)
		}
	}
}
