package config

import (
	"slices"
	"strings"
)

// SplitArgs separates flags, with their values, from the words among them.
func SplitArgs(args []string) (flags, words []string) {
	settings := allSettings(&Config{})
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			return flags, append(words, args[i+1:]...)
		case !strings.HasPrefix(arg, "-"):
			words = append(words, arg)
		case i+1 < len(args) && slices.ContainsFunc(settings, func(s setting) bool { return s.arg != "" && s.name == strings.TrimLeft(arg, "-") }):
			flags, i = append(flags, arg, args[i+1]), i+1
		default:
			flags = append(flags, arg)
		}
	}
	return flags, words
}
