//go:build deploy

package release

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"ackgate/test/helpers/markdown"
	"ackgate/test/helpers/proxytest"
	"ackgate/test/helpers/tools"
)

// A fileLoad is a folder in which the recipe of large-files.md has split a file.
type fileLoad struct {
	site
	t      *testing.T
	folder string
}

func splitFile(t *testing.T, s site, text string) fileLoad {
	load := fileLoad{site: s, t: t, folder: t.TempDir()}
	writeFile(t, load.folder, "events.ndjson", text)
	page := filepath.Join(tools.Root(t), "docs", "large-files.md")
	writeFile(t, load.folder, "load.sh", markdown.ReadFileBlock(t, page, "load.sh"))
	tools.Output(t, load.shell("-c", fromDocs(t, "large-files.md", `\$ (mkdir parts .*)`)))
	return load
}

func (l fileLoad) shell(args ...string) *exec.Cmd {
	command := tools.Command(l.t, "sh", args...)
	command.Dir = l.folder
	return command
}

// script returns the command that sends the remaining parts through nginx.
func (l fileLoad) script() *exec.Cmd {
	return l.shell("load.sh", l.caller.URL+"/topics/events/events", "--cacert", l.authorityFile)
}

func TestALargeFileIsLoadedThroughNginxOnce(t *testing.T) {
	text, values := numberedLines(98_000, "%s")
	load := splitFile(t, startSite(t, nginxRecipe(t)), text)

	tools.Output(t, load.script())
	parts := filepath.Join(load.folder, "parts")
	must(t, os.Remove(parts))
	must(t, os.Rename(filepath.Join(load.folder, "loaded"), parts))
	output := tools.Output(t, load.script())

	if strings.Count(output, "is loaded") != 10 {
		t.Errorf("the second run printed %q, want ten parts", output)
	}
	proxytest.WantCommitted(t, load.kafka.Addrs(), "events", values...)
}

func TestALoadThatIsKilledDuringACommitResumes(t *testing.T) {
	text, values := numberedLines(10_001, "%s")
	load := splitFile(t, startSite(t, nginxRecipe(t)), text)
	commits := load.kafka.Hold(kmsg.EndTxn)
	killed := load.script()
	must(t, killed.Start())
	proxytest.Eventually(t, "the first part is being committed", func() bool { return commits.Count() > 0 })
	must(t, killed.Process.Kill())
	_ = killed.Wait() // Its error is the signal.
	commits.Release()
	proxytest.Eventually(t, "the first part is committed", func() bool {
		return len(proxytest.ReadCommitted(t, load.kafka.Addrs(), "events")) == 10_000
	})

	output := tools.Output(t, load.script())

	if output != "load-1-aaaa is loaded\nload-1-aaab is loaded\n" {
		t.Errorf("the script printed %q, want both parts", output)
	}
	proxytest.WantCommitted(t, load.kafka.Addrs(), "events", values...)
}
