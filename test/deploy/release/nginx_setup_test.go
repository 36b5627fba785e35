//go:build deploy

package release

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"ackgate/test/helpers/fakekafka"
	"ackgate/test/helpers/pki"
	"ackgate/test/helpers/proxytest"
	"ackgate/test/helpers/tools"
)

const nginxConfig = `
daemon off;
user root; # ignored unless it runs as root, whose files these then are
pid nginx.pid;
error_log stderr;
events {}
http {
  access_log off;
  client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
%s
}
`

// startNginx runs nginx with these lines in its http block until the test ends, and
// returns its address. LISTEN in the lines stands for that address.
func startNginx(t *testing.T, servers string) (address string) {
	address, folder := tools.FreeAddress(t), t.TempDir()
	config := fmt.Sprintf(nginxConfig, strings.ReplaceAll(servers, "LISTEN", address))
	configFile := writeFile(t, folder, "nginx.conf", config)
	tools.Serve(t, tools.Command(t, "nginx", "-p", folder, "-c", configFile, "-e", "stderr"))
	proxytest.WaitListening(t, "nginx", address)
	return address
}

func writeFile(t *testing.T, folder, name, text string) (path string) {
	path = filepath.Join(folder, name)
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// fromDocs returns the first group of the first match of a pattern on a page of the manual.
func fromDocs(t *testing.T, page, pattern string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(tools.Root(t), "docs", page))
	must(t, err)
	match := regexp.MustCompile(pattern).FindSubmatch(text)
	if match == nil {
		t.Fatalf("nothing in %s matches %s", page, pattern)
	}
	return string(match[1])
}

// nginxRecipe returns the configuration that nginx.md tells a reader to paste.
func nginxRecipe(t *testing.T) string {
	return fromDocs(t, "nginx.md", "(?s)```nginx\n(.*?)```")
}

// replaceOnce replaces a text that must occur exactly once. A test therefore fails, and does
// not go on with the wrong configuration, when the recipe has changed.
func replaceOnce(t *testing.T, text, old, replacement string) string {
	t.Helper()
	if strings.Count(text, old) != 1 {
		t.Fatalf("want %q exactly once in:\n%s", old, text)
	}
	return strings.Replace(text, old, replacement, 1)
}

// A site is nginx in front of two replicas, whose Kafka has the topic "events".
type site struct {
	kafka    *fakekafka.Cluster
	replicas [2]*proxytest.Proxy
	// caller sends its requests to nginx, by HTTPS.
	caller *proxytest.Proxy
	// authorityFile has the certificate that signed nginx's.
	authorityFile string
}

// startSite puts the test's addresses and certificate into a configuration from nginx.md, and
// runs it. The flags are for the replicas.
func startSite(t *testing.T, config string, flags ...string) site {
	s := site{kafka: fakekafka.Start(t, 1)}
	s.kafka.AddTopic("events", 1)
	s.kafka.AddTopic("receipts", 1)
	flags = append(flags, s.kafka.Flag(), "--trusted-proxies=127.0.0.1", "--idempotency-topic=receipts", "--consume")
	for i := range s.replicas {
		s.replicas[i] = proxytest.Start(t, flags...)
		address := strings.TrimPrefix(s.replicas[i].URL, "http://")
		config = replaceOnce(t, config, fmt.Sprintf("ackgate-%d:8080", i+1), address)
	}

	folder := t.TempDir()
	authority := pki.NewCA(t, "site")
	identity := authority.Issue(t, "nginx", "127.0.0.1")
	s.authorityFile = writeFile(t, folder, "ca.crt", authority.CertPEM)
	config = replaceOnce(t, config, "/etc/nginx/tls/ackgate.crt", writeFile(t, folder, "nginx.crt", identity.CertPEM))
	config = replaceOnce(t, config, "/etc/nginx/tls/ackgate.key", writeFile(t, folder, "nginx.key", identity.KeyPEM))
	config = replaceOnce(t, config, "listen 443", "listen LISTEN")

	s.caller = proxytest.At(t, "https://"+startNginx(t, config))
	s.transport().TLSClientConfig = &tls.Config{RootCAs: authority.Pool()}
	return s
}

func (s site) transport() *http.Transport {
	return s.caller.Client.Transport.(*http.Transport)
}

// numberedLines returns lines of about 500 bytes, and the value that each holds.
func numberedLines(count int, format string) (text string, values []string) {
	var lines strings.Builder
	for i := range count {
		values = append(values, fmt.Sprintf(`{"n":"%0490d"}`, i))
		fmt.Fprintf(&lines, format+"\n", values[i])
	}
	return lines.String(), values
}
