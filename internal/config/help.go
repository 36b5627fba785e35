package config

import (
	"fmt"
	"slices"
	"strings"
)

const helpIntro = `ackgate writes JSON records from HTTP to Kafka. It tells the caller whether each was
written, was not written, or may have been.

Usage:
  ackgate --brokers kafka-1:9092,kafka-2:9092 [flags]
  ackgate --dev
  ackgate check [flags] [TOPIC...]   try the settings against Kafka, step by step
  ackgate keygen [CLIENT-NAME]       make an API key
  ackgate help [check|keygen]        print this, or the help of one command

Then:
  curl localhost:8080/topics/orders/records -d '{"key": "u1", "value": {"n": 1}}'

Each setting is a flag (--buffer-memory), a variable (ACKGATE_BUFFER_MEMORY) and a
key in the --config file (buffer_memory), in that order of precedence. A TIME takes
a unit (250ms, 20s, 2m), and so does a SIZE (512KiB, 64MiB). The file also lists
who may call (clients) and the lowest acks for each topic (topics).
`

const checkHelpIntro = `ackgate check tries the settings against Kafka, and says what to change if they fail.

Usage:
  ackgate check --brokers kafka-1:9092 [flags] [TOPIC...]
  ackgate check --kafka-properties client.properties [flags] [TOPIC...]

It connects and logs in to each broker, and checks that each TOPIC, and each source's
topic, may be written. With --idempotency-topic it also checks that topic and starts a
transactional producer. With --schema-registry it also fetches the topics' schemas.
It does not check the rights that consumers need.

It writes no record, and creates none of those topics. It prints a line for each step,
which starts with ok, warn or FAIL, and exits with 1 if a step fails.

It reads the same flags, variables and --config file as the proxy, except --dev.
These are the flags for reaching Kafka, and ackgate --help lists the others.
`

const helpEnd = `  --version
        Print the version and exit.
  --help
        Print this and exit.
`

// Help is the text for --help.
func Help() string {
	var out strings.Builder
	out.WriteString(helpIntro)
	for _, section := range sections(&Config{}) {
		writeSection(&out, section)
	}
	return out.String() + helpEnd
}

// CheckHelp is the text for check --help.
func CheckHelp() string {
	c := &Config{}
	isNotForConnecting := func(s setting) bool {
		return !slices.Contains([]string{"brokers", "client-id", "kafka-version"}, s.name)
	}
	var out strings.Builder
	out.WriteString(checkHelpIntro)
	writeSection(&out, section{"Kafka", slices.DeleteFunc(allSettings(c), isNotForConnecting)})
	writeSection(&out, section{"Security toward Kafka", kafkaSecuritySettings(c)})
	return out.String()
}

func writeSection(out *strings.Builder, section section) {
	fmt.Fprintf(out, "\n%s:\n", section.title)
	for _, s := range section.settings {
		fmt.Fprintf(out, "  %s%s\n", strings.TrimSpace(s.flag()+" "+s.arg), s.notes())
		writeWrapped(out, s.help)
	}
}

func (s setting) notes() string {
	var notes []string
	if s.standard != "" {
		notes = append(notes, "default "+s.standard)
	}
	if s.underDev != "" {
		notes = append(notes, s.underDev+" with --dev")
	}
	if s.withConsume != "" {
		notes = append(notes, s.withConsume+" with "+s.consumeCondition())
	}
	if s.kafkaName != "" {
		notes = append(notes, "Kafka's "+s.kafkaName)
	}
	if notes == nil {
		return ""
	}
	return "  (" + strings.Join(notes, "; ") + ")"
}

// consumeCondition names the flags with which the setting's default for --consume applies.
func (s setting) consumeCondition() string {
	if s.underDev == s.withConsume {
		return "--consume"
	}
	return "--consume and without --dev"
}

func writeWrapped(out *strings.Builder, text string) {
	const indent, width = "       ", 84
	line := indent
	for word := range strings.FieldsSeq(text) {
		if len(line)+1+len(word) > width {
			out.WriteString(line + "\n")
			line = indent
		}
		line += " " + word
	}
	out.WriteString(line + "\n")
}
