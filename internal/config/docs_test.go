package config

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestTheManualListsEverySettingAsItIs(t *testing.T) {
	manual, err := os.ReadFile("../../docs/settings.md")
	if err != nil {
		t.Fatal(err)
	}
	var got, want []string
	for line := range strings.Lines(string(manual)) {
		if strings.HasPrefix(line, "| `--") {
			cells := strings.Split(line, "|")
			got = append(got, strings.TrimSpace(strings.Join(cells[1:4], "|")))
		}
	}
	for _, s := range allSettings(&Config{}) {
		standard, kafkaName := cmp.Or(code(s.standard), "none"), cmp.Or(code(s.kafkaName), "-")
		if s.underDev != "" {
			standard += "; " + code(s.underDev) + " with `--dev`"
		}
		if s.withConsume != "" {
			standard += "; " + code(s.withConsume) + " with `--consume`"
		}
		want = append(want, code(s.flag())+" | "+standard+" | "+kafkaName)
	}
	if !slices.Equal(got, want) {
		t.Errorf("the rows of docs/settings.md start with\n%s\n\nand should start with\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func code(text string) string {
	if text == "" {
		return ""
	}
	return "`" + text + "`"
}

func TestTheExampleFileHoldsEveryKeyAtItsDefault(t *testing.T) {
	const path = "../../docs/ackgate.example.yaml"
	settings := allSettings(&Config{})
	given, err := readFile(settings, path, os.ReadFile)
	if err != nil {
		t.Fatal(err)
	}
	example, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, s := range settings {
		// Stated, the two jwt claims would need an issuer, and kafka_tls would forbid TLS.
		if s.name == "brokers" || s.standard != "" && s.name != "jwt-claim" && s.name != "jwt-audience-claim" && s.name != "kafka-tls" {
			names = append(names, s.name)
		} else if s.name != "config" && !strings.Contains(string(example), "\n# "+s.key()+": ") {
			t.Errorf("it has no commented line for %s", s.key())
		}
	}
	if got := slices.Sorted(maps.Keys(given)); !slices.Equal(got, slices.Sorted(slices.Values(names))) {
		t.Errorf("it sets %v, want %v", got, names)
	}
	want := mustLoad(t, []string{"--brokers", given["brokers"].text})
	want.File = path
	expectConfig(t, mustLoad(t, []string{"--config", path}), want)
}

func TestHelpExplainsEverySetting(t *testing.T) {
	help := strings.Join(strings.Fields(Help()), " ")
	wanted := []string{
		"--buffer-memory SIZE (default 64MiB; 48MiB with --consume and without --dev; Kafka's buffer.memory) Memory for",
		"--read-back (default false; true with --dev; true with --consume) Let",
		"--config FILE A YAML file",
	}
	for _, s := range allSettings(&Config{}) {
		wanted = append(wanted, s.flag()+" "+s.arg, s.help)
	}
	for _, text := range wanted {
		if !strings.Contains(help, text) {
			t.Errorf("the help lacks %q", text)
		}
	}
}

func TestHelpStatesTheConditionsOfItsClaims(t *testing.T) {
	help := strings.Join(strings.Fields(Help()), " ")
	for _, condition := range []string{
		"was not written, or may have been",
		"Without it that is 2.8",
		"a repeat can write a record twice",
		"then until Kafka's next check",
		"unless its creator gives a number",
		"In a v3 stream it limits each record",
	} {
		if !strings.Contains(help, condition) {
			t.Errorf("the help lacks %q", condition)
		}
	}
}
