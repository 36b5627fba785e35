package main

import (
	"errors"
	"io"
	"slices"

	"ackgate/internal/config"
)

// help prints the help of the command that args names, or the general help if it names none.
func help(args []string, stdout io.Writer) error {
	var text string
	switch {
	case len(args) == 0 || args[0] == "help" || asksForHelp(args[:1]):
		text = config.Help()
	case args[0] == "check":
		text = config.CheckHelp()
	case args[0] == "keygen":
		text = keygenHelp
	default:
		return errors.New("there is no such command: use ackgate help, ackgate help check or ackgate help keygen")
	}
	_, err := io.WriteString(stdout, text)
	return err
}

// asksForHelp reports whether args has one of the flags for help that package flag knows.
func asksForHelp(args []string) bool {
	isHelpFlag := func(arg string) bool { return slices.Contains([]string{"-h", "--h", "-help", "--help"}, arg) }
	return slices.ContainsFunc(args, isHelpFlag)
}
