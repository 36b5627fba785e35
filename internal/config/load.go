package config

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

const envPrefix = "ACKGATE_"

var (
	// ErrHelp means that the arguments ask for the help text.
	ErrHelp = flag.ErrHelp
	// ErrVersion means that the arguments ask for the version.
	ErrVersion = errors.New("version requested")
)

// A source is a setting's text and the place it came from, for messages.
type source struct {
	text   string
	origin string
}

// Load reads args (without the program's name), env (as os.Environ gives it)
// and the file that either names, in that order of precedence.
func Load(args, env []string) (*Config, error) {
	c := &Config{}
	settings := allSettings(c)

	fromFlags, err := readFlags(settings, args)
	if err != nil {
		return nil, err
	}
	given, unknown := readEnv(settings, env)
	for _, name := range unknown {
		c.Warnings = append(c.Warnings, fmt.Sprintf("the variable %s is not a setting and is ignored", name))
	}
	maps.Copy(given, fromFlags)

	if path := strings.TrimSpace(given["config"].text); path != "" {
		fromFile, err := readFile(settings, path)
		if err != nil {
			return nil, err
		}
		maps.Copy(fromFile, given)
		given = fromFile
	}

	for _, s := range settings {
		if value, ok := given[s.name]; ok {
			if err := s.parse(strings.TrimSpace(value.text)); err != nil {
				return nil, fmt.Errorf("%s cannot be %q: %w", value.origin, value.text, err)
			}
		}
	}
	// Defaults come second, since some depend on --dev.
	for _, s := range settings {
		if _, ok := given[s.name]; ok {
			continue
		}
		text := s.standard
		if c.Dev && s.underDev != "" {
			text = s.underDev
		}
		if err := s.parse(text); err != nil {
			return nil, fmt.Errorf("the default of %s: %w", s.flag(), err)
		}
	}
	if err := c.reconcile(given); err != nil {
		return nil, err
	}
	return c, nil
}

func readFlags(settings []setting, args []string) (map[string]source, error) {
	given := map[string]source{}
	flags := flag.NewFlagSet("ackgate", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	version := flags.Bool("version", false, "")
	for _, s := range settings {
		keep := func(text string) error {
			if earlier, ok := given[s.name]; ok && s.acceptList {
				text = earlier.text + "," + text
			}
			given[s.name] = source{text, s.flag()}
			return nil
		}
		if s.arg == "" {
			flags.BoolFunc(s.name, "", keep)
		} else {
			flags.Func(s.name, "", keep)
		}
	}
	switch err := flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		return nil, ErrHelp
	case err != nil:
		// The flag package writes one dash; the help and the docs use two.
		return nil, fmt.Errorf("%s (--help lists the flags)", strings.Replace(err.Error(), ": -", ": --", 1))
	case *version:
		return nil, ErrVersion
	case flags.NArg() > 0:
		return nil, fmt.Errorf("unexpected argument %q: settings are flags, and a switch takes its value as --name=false (--help lists the flags)", flags.Arg(0))
	}
	return given, nil
}

// readEnv treats an empty variable as absent, as templates often leave them.
func readEnv(settings []setting, env []string) (given map[string]source, unknown []string) {
	given = map[string]source{}
	for _, entry := range env {
		name, text, _ := strings.Cut(entry, "=")
		if !strings.HasPrefix(strings.ToUpper(name), envPrefix) {
			continue
		}
		switch i := slices.IndexFunc(settings, func(s setting) bool { return s.env() == name }); {
		case i < 0:
			unknown = append(unknown, name)
		case strings.TrimSpace(text) != "":
			given[settings[i].name] = source{text, name}
		}
	}
	return given, unknown
}
