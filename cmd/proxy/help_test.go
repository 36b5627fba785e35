package main

import (
	"strings"
	"testing"
)

func output(args string) (string, error) {
	var printed strings.Builder
	err := run(signals{}, strings.Fields(args), nil, &printed)
	return printed.String(), err
}

func TestEachCommandPrintsItsOwnHelp(t *testing.T) {
	for _, c := range []struct {
		spellings          []string
		starts, has, lacks string
	}{
		{[]string{"--help", "-h", "help", "help help", "help --help"}, "ackgate writes", "--buffer-memory", "FAIL"},
		{[]string{"check --help", "check -h", "help check", "check --brokers k:9092 orders --help"}, "ackgate check tries", "--sasl-mechanism", "--buffer-memory"},
		{[]string{"keygen --help", "keygen -h", "help keygen", "keygen shop --help"}, "ackgate keygen makes", "[CLIENT-NAME]", "key_sha256: "},
	} {
		for _, args := range c.spellings {
			printed, err := output(args)
			if err != nil || !strings.HasPrefix(printed, c.starts) || !strings.Contains(printed, c.has) || strings.Contains(printed, c.lacks) {
				t.Errorf("ackgate %s: %v, and printed %.300s", args, err, printed)
			}
		}
	}
}

func TestAMistakenCommandSaysWhereTheHelpIs(t *testing.T) {
	for args, advice := range map[string]string{"help chek": "ackgate help check", "keygen --name": "ackgate keygen --help", "keygen a b": "ackgate keygen --help"} {
		printed, err := output(args)
		if err == nil || !strings.Contains(err.Error(), advice) || printed != "" {
			t.Errorf("ackgate %s: %v, and printed %.300s", args, err, printed)
		}
	}
}
