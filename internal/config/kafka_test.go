package config

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
)

func withBrokers(args string) []string { return strings.Fields("--brokers=k:1 " + args) }

// expectKafka compares all but the origins.
func expectKafka(t *testing.T, got, want KafkaSecurity) {
	t.Helper()
	got.CA.Origin, got.Cert.Origin, got.Key.Origin = "", "", ""
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v with password %q\nwant %+v", got, string(got.Password), want)
	}
}

func TestKafkaSecurityFromEverySource(t *testing.T) {
	for _, test := range []struct {
		values map[string]string
		want   KafkaSecurity
	}{
		{map[string]string{"kafka-tls-ca": "ca", "kafka-tls-cert": "c", "kafka-tls-key": "k", "kafka-tls-key-password": " p ", "kafka-tls-server-name": "n", "kafka-tls-verify-hostname": "no"},
			KafkaSecurity{TLS: true, CA: Material{Path: "ca"}, Cert: Material{Path: "c"}, Key: Material{Path: "k"}, KeyPassword: " p ", ServerName: "n"}},
		{map[string]string{"sasl-mechanism": "scram-sha-512", "sasl-username": "u", "sasl-password": " a  b "},
			KafkaSecurity{VerifyHostname: true, Mechanism: "SCRAM-SHA-512", Username: "u", Password: " a  b "}},
		{map[string]string{"kafka-tls": "true", "sasl-mechanism": "OAuthBearer", "sasl-token-file": "t", "sasl-extensions": "a=1, b=x=y"},
			KafkaSecurity{TLS: true, VerifyHostname: true, Mechanism: oauthBearer, TokenFile: "t", Extensions: map[string]string{"a": "1", "b": "x=y"}}},
		{map[string]string{"sasl-mechanism": oauthBearer, "sasl-token-url": "https://i.example", "sasl-username": "u", "sasl-password-file": "p", "sasl-scope": "a b"},
			KafkaSecurity{VerifyHostname: true, Mechanism: oauthBearer, TokenURL: "https://i.example", Username: "u", PasswordFile: "p", Scope: "a b"}},
	} {
		args, env, file := withBrokers(""), []string{}, ""
		for name, value := range test.values {
			s := setting{name: name}
			args, env, file = append(args, s.flag()+"="+value), append(env, s.env()+"="+value), file+s.key()+": '"+value+"'\n"
		}
		expectKafka(t, mustLoad(t, args).Kafka, test.want)
		expectKafka(t, mustLoad(t, withBrokers(""), env...).Kafka, test.want)
		expectKafka(t, mustLoad(t, withBrokers("--config="+writeFile(t, file))).Kafka, test.want)
	}
}

func TestKafkaSecurityMustBeWhole(t *testing.T) {
	const plain, oauth = "--sasl-mechanism=PLAIN --sasl-username=u ", "--sasl-mechanism=OAUTHBEARER "
	for args, mention := range map[string]string{
		"--kafka-tls=false --kafka-tls-ca=c":               "--kafka-tls is false, but --kafka-tls-ca",
		"--kafka-tls-cert=c":                               "needs --kafka-tls-key",
		"--kafka-tls-key=k":                                "needs --kafka-tls-cert",
		"--kafka-tls --kafka-tls-key-password=p":           "needs --kafka-tls-key",
		"--kafka-tls-verify-hostname=false":                "needs --kafka-tls",
		"--sasl-username=u":                                "needs --sasl-mechanism",
		"--sasl-mechanism=GSSAPI":                          "Kerberos",
		"--sasl-mechanism=PLAIN":                           "needs --sasl-username",
		plain:                                              "needs --sasl-password",
		plain + "--sasl-password=p --sasl-password-file=f": "not both",
		plain + "--sasl-password=p --sasl-scope=s":         "--sasl-scope is for OAUTHBEARER",
		oauth: "needs --sasl-token-url or --sasl-token-file",
		oauth + "--sasl-token-file=t --sasl-username=u":          "--sasl-username has no use",
		oauth + "--sasl-token-url=https://i":                     "--sasl-token-url needs --sasl-username",
		oauth + "--sasl-token-url=https://i --sasl-token-file=t": "not both",
		oauth + "--sasl-token-file=t --sasl-extensions=auth=x":   "not auth",
		"--brokers=SSL://k:2":                                    "would connect by PLAINTEXT",
		"--brokers=PLAINTEXT://k:2 --kafka-tls":                  "would connect by SSL",
		"--brokers=SASL_SSL://k:2 --kafka-tls":                   "would connect by SSL",
		"--dev --kafka-tls":                                      "would ignore --kafka-tls",
		"--dev --kafka-properties=p":                             "would ignore --kafka-properties",
	} {
		_, err := Load(withBrokers(args), nil)
		expectError(t, err, mention)
	}
}

func TestCredentialsInTheClearAreWarnedOf(t *testing.T) {
	for args, want := range map[string]int{
		"--sasl-mechanism=PLAIN --brokers=sasl_plaintext://k:2":                        1,
		"--sasl-mechanism=PLAIN --brokers=SASL_SSL://k:2 --kafka-tls":                  0,
		"--sasl-mechanism=SCRAM-SHA-256":                                               0,
		"--sasl-mechanism=OAUTHBEARER --sasl-token-url=http://i.example":               2,
		"--sasl-mechanism=OAUTHBEARER --sasl-token-url=http://127.0.0.1:1 --kafka-tls": 0,
	} {
		if c := mustLoad(t, withBrokers("--sasl-username=u --sasl-password=p "+args)); len(c.Warnings) != want {
			t.Errorf("%s: got %q, want %d warnings", args, c.Warnings, want)
		}
	}
}

func TestMistakesNeverShowASecret(t *testing.T) {
	mistakes := []string{
		"--sasl-password one hunter2", "--sasl-password one -hunter2", "--sasl-username u hunter2", "---sasl-password=hunter2",
		"--linger --sasl-password=hunter2", "sasl-password=hunter2", "--sasl-pasword=hunter2", "--sasl-extensions=hunter2",
		"--sasl-token-url=https://u:hunter2@i.example", "--brokers=u:hunter2@k:1",
	}
	for _, file := range []string{
		"sasl_password: *hunter2", "sasl_password: &hunter2", "sasl_password: !hunter2", "sasl_password: [hunter2]", "sasl_password: 'hunter2",
		"{sasl_password:hunter2}", "sasl_password=hunter2: x", "sasl_password: @hunter2", "linger: 1s\n  sasl_password:hunter2",
	} {
		mistakes = append(mistakes, "--config="+writeFile(t, file))
	}
	for _, args := range mistakes {
		if _, err := Load(withBrokers(args), nil); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want an error without the secret", args, err)
		}
	}
	k := KafkaSecurity{Password: "hunter2"}
	encoded, err := json.Marshal(k)
	if text := fmt.Sprintf("%v %#v %s", k, k, encoded); err != nil || strings.Contains(text, "hunter2") {
		t.Errorf("printed as %s, %v", text, err)
	}
}

func TestAFileWithNoCredentialsIsNotReadAgain(t *testing.T) {
	c := mustLoad(t, withBrokers("--kafka-tls --config="+writeFile(t, "linger: 1s")))
	k, err := c.RereadKafka(func(string) ([]byte, error) { return nil, os.ErrNotExist })
	if err != nil || !k.TLS {
		t.Errorf("got %+v, %v", k, err)
	}
}
