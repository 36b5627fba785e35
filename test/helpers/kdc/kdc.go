// Package kdc runs an MIT Kerberos KDC on loopback for tests. It needs the programs that
// .ci/install unpacks, and touches no file outside the test's own folder.
package kdc

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"ackgate/test/helpers/proxytest"
	"ackgate/test/helpers/tools"
)

// Realm is the realm of every principal.
const Realm = "ACKGATE.TEST"

// KDC is a running KDC.
type KDC struct {
	// ConfigPath is a krb5.conf for its clients.
	ConfigPath string

	t      testing.TB
	folder string
	server *exec.Cmd
}

const clientConfig = `[libdefaults]
default_realm = %[1]s
dns_lookup_kdc = false
dns_lookup_realm = false
dns_canonicalize_hostname = false
rdns = false

[realms]
%[1]s = {
  kdc = %[2]s
}
`

const serverConfig = `[kdcdefaults]
kdc_listen = %[2]s
kdc_tcp_listen = %[2]s

[realms]
%[1]s = {
  database_name = %[3]s/principals
  key_stash_file = %[3]s/stash
  default_principal_flags = +preauth
}

[dbmodules]
db_module_dir = %[4]s

[logging]
kdc = STDERR
`

// Start runs a KDC with no principals until the test ends.
func Start(t testing.TB) *KDC {
	t.Helper()
	k := &KDC{t: t, folder: t.TempDir()}
	address := tools.FreeAddress(t)
	k.ConfigPath = k.write("krb5.conf", ClientConfig(address))
	modules := filepath.Join(tools.Cache(t), "tools", "lib", "kdb")
	k.write("kdc.conf", fmt.Sprintf(serverConfig, Realm, address, k.folder, modules))
	tools.Output(t, k.command("kdb5_util", "create", "-s", "-r", Realm, "-P", "master password"))

	k.server = k.command("krb5kdc", "-n")
	tools.Serve(t, k.server)
	proxytest.WaitListening(t, "the KDC", address)
	return k
}

// ClientConfig returns the text of a krb5.conf whose only KDC is at an address.
func ClientConfig(address string) string { return fmt.Sprintf(clientConfig, Realm, address) }

// AddPrincipal creates a principal, and returns the path of a keytab for it.
func (k *KDC) AddPrincipal(name string) string {
	k.t.Helper()
	k.Admin("addprinc", "-randkey", name)
	return k.NewKeytab(name)
}

// NewKeytab gives a principal new keys, and returns the path of a keytab with them. The
// principal's earlier keytabs stop working.
func (k *KDC) NewKeytab(name string) string {
	k.t.Helper()
	path := filepath.Join(k.t.TempDir(), "keytab")
	k.Admin("ktadd", "-k", path, name)
	return path
}

// Admin runs one command of kadmin, which must succeed.
func (k *KDC) Admin(args ...string) {
	k.t.Helper()
	// Without a principal, kadmin.local would make one up from the user's name.
	tools.Output(k.t, k.command("kadmin.local", append([]string{"-p", "admin"}, args...)...))
}

// Pause stops the KDC's process, so that it takes requests and answers none.
func (k *KDC) Pause() (resume func()) {
	k.t.Helper()
	err := k.server.Process.Signal(syscall.SIGSTOP)
	if err != nil {
		k.t.Fatal(err)
	}
	return func() { _ = k.server.Process.Signal(syscall.SIGCONT) }
}

func (k *KDC) command(program string, args ...string) *exec.Cmd {
	command := tools.Command(k.t, program, args...)
	command.Env = append(os.Environ(), "KRB5_CONFIG="+k.ConfigPath, "KRB5_KDC_PROFILE="+filepath.Join(k.folder, "kdc.conf"))
	return command
}

func (k *KDC) write(name, text string) string {
	k.t.Helper()
	path := filepath.Join(k.folder, name)
	err := os.WriteFile(path, []byte(text), 0o600)
	if err != nil {
		k.t.Fatal(err)
	}
	return path
}
