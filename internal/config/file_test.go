package config

import (
	"encoding/binary"
	"strings"
	"testing"
	"time"
	"unicode/utf16"
)

const plainFile = "# Zürich\nbrokers:\n  - a:1\n  - b:2\nmax_block: 2s\nread_back: true\n"

func asUTF16(text string, order binary.AppendByteOrder) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		out = order.AppendUint16(out, unit)
	}
	return string(out)
}

var sameFiles = map[string]string{
	"plain":                    plainFile,
	"byte-order mark and CRLF": "\ufeff" + strings.ReplaceAll(plainFile, "\n", "\r\n"),
	"UTF-16LE":                 asUTF16(plainFile, binary.LittleEndian),
	"UTF-16BE":                 asUTF16(plainFile, binary.BigEndian),
	"other spellings":          "Brokers: a:1, b:2\nmaxBlock: ' 2S '\nREAD-BACK: Yes",
	"document markers":         "---\n" + plainFile + "...\n---\n",
	"keys with no value":       plainFile + "linger:\nlisten: ~\nretries: null\n",
	"JSON":                     `{"brokers": ["a:1", "b:2"], "max_block": "2s", "read_back": true}`,
	"the policy's keys":        plainFile + "clients:\n  - name: a\ntopics:\n  - match: b\n",
	"an alias":                 plainFile + "drain_delay: &five 5s\nheader_timeout: *five\n",
}

func TestFilesThatMeanTheSame(t *testing.T) {
	for name, content := range sameFiles {
		t.Run(name, func(t *testing.T) {
			want := defaults("a:1", "b:2")
			want.File, want.MaxBlock, want.ReadBack = writeFile(t, content), 2*time.Second, true
			expectConfig(t, mustLoad(t, []string{"--config", want.File}), want)
		})
	}
}

func TestAFileMayHoldNothing(t *testing.T) {
	for _, content := range []string{"", "\ufeff", "# later\n", "---\n", "{}"} {
		want := defaults("k:1")
		want.File = writeFile(t, content)
		expectConfig(t, mustLoad(t, []string{"--brokers=k:1", "--config", want.File}), want)
	}
}

var badFiles = []struct{ name, content, mention string }{
	{"an unknown key", "dev: true\nlingr: 1s", "line 2) is not a setting"},
	{"an unknown key with no value", "lingr:", `"lingr"`},
	{"Kafka's name", "linger.ms: 5", "here it is linger"},
	{"Kafka's name with underscores", "bootstrap_servers: a:1", "here it is brokers"},
	{"a repeated key", "max_body: 1\n\nmaxBody: 2", "line 3) repeats the key on line 1"},
	{"a bad value", "dev: true\nlinger: 5", `line 2) cannot be "5"`},
	{"a map as a value", "listen:\n  port: 80", "takes a plain value"},
	{"a list as a value", "linger: [1s]", "takes a plain value"},
	{"a list that holds itself", "brokers: &a [*a]", "takes a plain value"},
	{"a list item with no space", "brokers:\n  -a:1", `cannot be "-a:1"`},
	{"an include", "config: other.yaml", "cannot include another"},
	{"two documents", "dev: true\n---\nlinger: 1s", "line 3 starts a second YAML document"},
	{"a properties file", "dev=true\nlinger=1s", `write each setting as "key: value"`},
	{"one line with an equals sign", "dev: true\nlinger = 1s\nretries: 1", `line 2 is not "key: value"`},
	{"no space after a colon", "dev: true\nlinger:1s\nretries: 1", `line 2 is not "key: value"`},
	{"a tab", "brokers:\n\t- a:1", "line 2 is indented with a tab"},
	{"a tab in UTF-16", asUTF16("brokers:\n\t- a:1", binary.LittleEndian), "line 2 is indented with a tab"},
	{"a no-break space", "dev: true\nlinger:\u00a01s\nretries: 1", "line 2 has a no-break space"},
	{"a Markdown fence", "```yaml\ndev: true\n```", "line 1 is a Markdown fence"},
	{"a bare IPv6 address", "dev: true\nlisten: [::1]:8080", "line 2 has an IPv6 address"},
	{"an open quote", "dev: true\nclient_id: \"shop", "line 2"},
	{"Latin-1", "dev: true\n# Z\xfcrich", "line 2 is not UTF-8"},
	{"UTF-16 with no mark", asUTF16("dev: true", binary.LittleEndian)[2:], "line 1 is not UTF-8"},
	{"UTF-32", "\xff\xfe\x00\x00#\x00\x00\x00", "line 1 is not UTF-8"},
}

func TestMistakesInAFileAreNamed(t *testing.T) {
	for _, test := range badFiles {
		t.Run(test.name, func(t *testing.T) {
			path := writeFile(t, test.content)
			_, err := Load([]string{"--config", path}, nil)
			expectError(t, err, path, test.mention)
		})
	}
}
