//go:build deploy

package release

import (
	"debug/buildinfo"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"ackgate/test/helpers/fakekafka"
	"ackgate/test/helpers/proxytest"
	"ackgate/test/helpers/tools"
)

// clone checks out the last commit from a git URL, as a user would.
func clone(t *testing.T) string {
	folder := filepath.Join(t.TempDir(), "clone")
	tools.Run(t, "git", "clone", "--quiet", "file://"+tools.Root(t), folder)
	return folder
}

// wantItWrites runs a program in an empty folder.
func wantItWrites(t *testing.T, program string) {
	t.Helper()
	kafka := fakekafka.Start(t, 1)
	kafka.AddTopic("t", 1)
	command := proxytest.Command(program, kafka.Flag())
	command.Dir = t.TempDir()
	proxy := proxytest.StartCommand(t, command)
	proxy.Write("t", `{"value":1}`).WantOK()
	proxy.Get("/openapi.yaml").WantOK()
	proxy.Get("/openapi-compat.yaml").WantOK()
	proxytest.WantValues(t, kafka.Addrs(), "t", "1")
}

func TestInstall(t *testing.T) {
	source, prefix := clone(t), filepath.Join(t.TempDir(), "a prefix")
	tools.Run(t, "make", "-C", source, "install", "PREFIX="+prefix)
	must(t, os.RemoveAll(source))
	wantItWrites(t, filepath.Join(prefix, "bin", "ackgate"))
}

func TestDist(t *testing.T) {
	source, dist := clone(t), filepath.Join(t.TempDir(), "dist")
	tools.Run(t, "make", "-C", source, "dist", "VERSION=v7.8.9", "HELM="+tools.Path(t, "helm"))
	must(t, os.Rename(filepath.Join(source, "dist"), dist))
	must(t, os.RemoveAll(source))

	check := tools.Command(t, "sha256sum", "--check", "--strict", "SHA256SUMS")
	check.Dir = dist
	if checked := tools.Output(t, check); strings.Count(checked, ": OK") != 5 {
		t.Errorf("want four archives and the chart:\n%s", checked)
	}

	programFor := func(system, architecture string) string {
		return filepath.Join(dist, "ackgate_v7.8.9_"+system+"_"+architecture, "ackgate")
	}
	for _, system := range []string{"linux", "darwin"} {
		for _, architecture := range []string{"amd64", "arm64"} {
			program := programFor(system, architecture)
			tools.Run(t, "tar", "-C", dist, "-xzf", filepath.Dir(program)+".tar.gz")
			info, err := buildinfo.ReadFile(program)
			must(t, err)
			for _, setting := range []string{"GOOS=" + system, "GOARCH=" + architecture, "CGO_ENABLED=0"} {
				if !strings.Contains(info.String(), setting) {
					t.Errorf("%s was not built with %s", program, setting)
				}
			}
		}
	}
	program := programFor(runtime.GOOS, runtime.GOARCH)
	if version := tools.Run(t, program, "--version"); !strings.HasPrefix(version, "ackgate v7.8.9 ") {
		t.Errorf("--version says %s", version)
	}
	wantItWrites(t, program)
	for _, name := range []string{"openapi.yaml", "openapi-compat.yaml"} {
		_, err := os.Stat(filepath.Join(filepath.Dir(program), name))
		must(t, err)
	}

	rendered := tools.Run(t, "helm", "template", filepath.Join(dist, "ackgate-7.8.9.tgz"), "--set", "brokers=kafka:9092")
	if !strings.Contains(rendered, "ackgate:7.8.9") {
		t.Errorf("the packaged chart does not name this release's image:\n%s", rendered)
	}
}
