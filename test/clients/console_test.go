//go:build clients

package clients

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ackgate/test/helpers/pki"
	"ackgate/test/helpers/proxytest"
	"ackgate/test/helpers/rig"
	"ackgate/test/helpers/tools"
)

var screenshotFolder = flag.String("screenshots", "", "a folder in which to keep the pictures of the console")

// consoleScripts is a folder with the scripts in ./console, the packages that they need, and a copy of
// the console's own files.
type consoleScripts string

func installConsoleScripts(t *testing.T) consoleScripts {
	t.Helper()
	folder := installNode(t, "console")
	err := os.CopyFS(filepath.Join(folder, "web"), os.DirFS(filepath.Join(tools.Root(t), "internal/api/console/web")))
	if err != nil {
		t.Fatal(err)
	}
	return consoleScripts(folder)
}

// run runs a program in the folder, and ends the test if it fails.
func (s consoleScripts) run(t *testing.T, env []string, program string, args ...string) {
	t.Helper()
	command := commandIn(t, string(s), program, args...)
	command.Env = append(command.Environ(), env...)
	tools.Output(t, command)
}

// browse runs a script that uses a proxy's console in Chromium. env may give CONSOLE_URL another value.
func (s consoleScripts) browse(t *testing.T, script string, proxy *proxytest.Proxy, env ...string) {
	t.Helper()
	standard := []string{
		"CHROMIUM=" + tools.Path(t, "chromium-headless-shell"), "PROXY_URL=" + proxy.URL, "CONSOLE_URL=" + proxy.URL,
		"DBUS_SESSION_BUS_ADDRESS=disabled:", "DBUS_SYSTEM_BUS_ADDRESS=disabled:",
	}
	s.run(t, append(standard, env...), "node", script)
}

// The scenarios run one at a time, because each has a browser of its own.
func TestConsole(t *testing.T) {
	t.Parallel()
	scripts := installConsoleScripts(t)
	scenarios := []struct {
		name string
		run  func(*testing.T, consoleScripts)
	}{
		{"Types", checkConsoleTypes},
		{"Modules", testConsoleModules},
		{"FirstRecord", testFirstRecordInConsole},
		{"SendOnce", testConsoleSendsOnce},
		{"CopyCurl", testConsoleCopiesCurl},
		{"Faults", testFaultsInConsole},
		{"ReplacedLog", testReplacedLogInConsole},
		{"NotLive", testConsoleIsNotLiveWithoutKafka},
		{"Keys", testKeysInConsole},
		{"ExactText", testExactTextInConsole},
		{"Schema", testSchemaInConsole},
		{"BusyTopic", testBusyTopicInConsole},
		{"BehindIngress", testConsoleBehindIngress},
		{"FlagsOff", testConsoleWithFlagsOff},
		{"Screenshots", takeConsoleScreenshots},
	}
	for _, scenario := range scenarios {
		t.Run(scenario.name, func(t *testing.T) { scenario.run(t, scripts) })
	}
}

func checkConsoleTypes(t *testing.T, scripts consoleScripts) {
	scripts.run(t, nil, "node", "node_modules/.bin/tsc", "--checkJs", "--strict", "--noEmit")
}

func testConsoleModules(t *testing.T, scripts consoleScripts) {
	scripts.run(t, nil, "node", "modules.test.js")
}

func testFirstRecordInConsole(t *testing.T, scripts consoleScripts) {
	proxy := proxytest.Start(t, "--dev")
	scripts.browse(t, "first_record.js", proxy)
	proxytest.WantValues(t, proxy.DevBrokers(), "orders", `{"n":1}`, `"from another client"`, "2", "3")
}

func testConsoleSendsOnce(t *testing.T, scripts consoleScripts) {
	proxy := proxytest.Start(t, "--dev")
	scripts.browse(t, "send_once.js", proxy)
	proxytest.WantValues(t, proxy.DevBrokers(), "orders", `"first"`, `"clicked"`, `"held"`, `"last"`)
}

func testConsoleCopiesCurl(t *testing.T, scripts consoleScripts) {
	scripts.browse(t, "copy_curl.js", proxytest.Start(t, "--dev"))
}

func testFaultsInConsole(t *testing.T, scripts consoleScripts) {
	proxy := proxytest.Start(t, "--dev")
	scripts.browse(t, "faults.js", proxy)
	// No record that was reported as not_written is there, and the one whose acknowledgement was lost is there once.
	proxytest.WantCommitted(t, proxy.DevBrokers(), "orders", `"healthy"`, `"too few at 1"`, `"lost ack"`, `"keyed"`)
}

func testReplacedLogInConsole(t *testing.T, scripts consoleScripts) {
	first := proxytest.Start(t, "--dev")
	first.Write("orders", `[{"value":"a0"},{"value":"a1"}]`).WantOK()
	second := proxytest.Start(t, "--dev")
	second.Write("orders", `[{"value":"b0"},{"value":"b1"},{"value":"b2"}]`).WantOK()
	second.Write("only-in-second", `{"value":1}`).WantOK()
	scripts.browse(t, "replaced_log.js", first, "SECOND_PROXY_URL="+second.URL, "CONSOLE_URL=http://"+tools.FreeAddress(t))
}

func testConsoleIsNotLiveWithoutKafka(t *testing.T, scripts consoleScripts) {
	scripts.browse(t, "not_live.js", proxytest.Start(t, "--dev"))
}

func testKeysInConsole(t *testing.T, scripts consoleScripts) {
	const shopKey, adminKey = "the-key-of-the-shop", "the-key-of-the-admin"
	clients := fmt.Sprintf(`clients:
  - {name: shop, key_sha256: "%x", topics: ["shop.*"], read_topics: [shop.orders]}
  - {name: admin, key_sha256: "%x", topics: ["*"]}
`, sha256.Sum256([]byte(shopKey)), sha256.Sum256([]byte(adminKey)))
	proxy := proxytest.Start(t, "--dev", "--config="+pki.Mount(t, map[string]string{"config": clients}).Path("config"))
	asAdmin := []string{"Authorization", "Bearer " + adminKey}
	proxy.Write("shop.orders", `{"value":"earlier"}`, asAdmin...).WantOK()
	proxy.Write("shop.write-only", `{"value":"classified"}`, asAdmin...).WantOK()
	proxy.Write("payroll", `{"value":"classified"}`, asAdmin...).WantOK()

	scripts.browse(t, "keys.js", proxy)
	proxytest.WantValues(t, proxy.DevBrokers(), "shop.orders", `"earlier"`, `"from the page"`, `"from curl"`)
	proxytest.WantValues(t, proxy.DevBrokers(), "payroll", `"classified"`)
	if strings.Contains(proxy.Log(), shopKey) {
		t.Error("the key is in the log")
	}
}

func testExactTextInConsole(t *testing.T, scripts consoleScripts) {
	const markup = `<img src=x onerror="alert(1)"><script>alert('it''s')</script> &amp; $HOME \n € 😀`
	// JSON.parse would round, respell, reorder or drop each of these members.
	const numbers = `{"id":9007199254740993,"price":1.10,"2":1e400,"1":-0,"id":"\u0041"}`
	proxy := proxytest.Start(t, "--dev")
	scripts.browse(t, "exact_text.js", proxy, "MARKUP="+markup, "NUMBERS="+numbers)

	log := proxytest.ReadLog(t, proxy.DevBrokers(), "orders")
	for i, value := range []string{markup, markup, numbers, numbers} {
		record := log[i]
		got := fmt.Sprintf("%s %s %s", record.Key, record.Value, record.Headers)
		want := fmt.Sprintf("%s %s [{<b>name</b> %s}]", markup, value, markup)
		if got != want {
			t.Errorf("record %d:\ngot  %s\nwant %s", i, got, want)
		}
	}
}

func testSchemaInConsole(t *testing.T, scripts consoleScripts) {
	proxy := proxytest.Start(t, "--dev")
	welcome := proxy.LogLine("console", proxy.URL+"/")
	scripts.browse(t, "schema.js", proxy, fmt.Sprint("REGISTRY_URL=", welcome["schema_registry"]))
}

func testBusyTopicInConsole(t *testing.T, scripts consoleScripts) {
	scripts.browse(t, "busy_topic.js", proxytest.Start(t, "--dev"))
}

// The ingress strips /team, and the proxy's base path is /gate.
func testConsoleBehindIngress(t *testing.T, scripts consoleScripts) {
	r := rig.New(t, 1).WithProxy("--consume", "--base-path=/gate")
	r.Kafka.AddTopic("orders", 1)
	target, err := url.Parse(r.URL)
	if err != nil {
		t.Fatal(err)
	}
	ingress := httptest.NewServer(http.StripPrefix("/team", httputil.NewSingleHostReverseProxy(target)))
	defer ingress.Close()

	scripts.browse(t, "behind_ingress.js", r.Proxy, "CONSOLE_URL="+ingress.URL+"/team/gate")
	r.WantValues("orders", `"answered"`, `"replaced"`, `"cut off"`)
}

func testConsoleWithFlagsOff(t *testing.T, scripts consoleScripts) {
	for _, readBack := range []string{"false", "true"} {
		r := rig.New(t, 3)
		r.Kafka.AddTopic("orders", 2)
		r = r.WithProxy("--read-back=" + readBack)
		scripts.browse(t, "flags_off.js", r.Proxy, "READ_BACK="+readBack)
		r.WantValues("orders", `"plain"`)
	}
}

func takeConsoleScreenshots(t *testing.T, scripts consoleScripts) {
	folder := *screenshotFolder
	if folder == "" {
		folder = t.TempDir()
	}
	scripts.browse(t, "screenshots.js", proxytest.Start(t, "--dev"), "SCREENSHOTS="+folder)
}
