package e2e

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"ackgate/test/proxytest"
)

func TestTheProgram(t *testing.T) {
	t.Parallel()
	program := proxytest.Build(t)

	t.Run("exits", func(t *testing.T) {
		taken := strings.TrimPrefix(proxytest.Start(t, "--dev").URL, "http://")
		for _, c := range []struct {
			args     string
			succeeds bool
			prints   string
		}{
			{"--help", true, `--buffer-memory SIZE .*default 64MiB.*buffer\.memory`},
			{"--version", true, `^ackgate \S+ \(go`},
			{"", false, "--brokers.*--dev"},
			{"--dev --bufer-memory=1MiB", false, "--bufer-memory"},
			{"--dev --linger=5", false, "--linger.*unit"},
			{"--dev --listen=" + taken, false, "in use.*--listen"},
		} {
			command := exec.Command(program, strings.Fields(c.args)...)
			command.Env = []string{}
			if output, err := command.CombinedOutput(); (err == nil) != c.succeeds || !regexp.MustCompile(c.prints).Match(output) {
				t.Errorf("ackgate %s: %v, and printed %s", c.args, err, output)
			}
		}
	})

	t.Run("answers the README's curl as the README says", func(t *testing.T) {
		readme, err := os.ReadFile("../../README.md")
		if err != nil {
			t.Fatal(err)
		}
		example := regexp.MustCompile(`curl localhost:8080(\S+) -d '(.+)'\n(.+\n)`).FindStringSubmatch(string(readme))
		if example == nil {
			t.Fatal("the README has no curl with an answer")
		}
		proxy := proxytest.StartProcess(t, program, "--dev")
		if got := proxy.Post(example[1], example[2], "Content-Type", "application/x-www-form-urlencoded").Body; got != example[3] {
			t.Errorf("got %s, and the README has %s", got, example[3])
		}
		if got := proxy.Get(example[1]).WantOK().Body; !strings.Contains(got, `"key":"u1","value":{"n":1}`) {
			t.Errorf("read back %s", got)
		}
	})
}

func TestDevSaysThatDataIsInMemory(t *testing.T) {
	t.Parallel()
	proxy := proxytest.Start(t, "--dev", "--log-format=text")
	if log := proxy.Log(); !strings.Contains(log, "in memory only") || !strings.Contains(log, "curl "+proxy.URL+"/topics/orders/records -d") {
		t.Errorf("it printed:\n%s", log)
	}
}
