package main

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"ackgate/internal/access"
)

const keygenHelp = `ackgate keygen makes a random API key for one caller.

Usage:
  ackgate keygen [CLIENT-NAME]

It prints the key, and an entry for the --config file that holds the key's SHA-256
hash. It writes no file, and the key cannot be shown again. CLIENT-NAME is the name
in that entry, which is my-client unless you give one.

Then:
  1. Add the entry to the --config file, and list the topics that the caller may write.
  2. Give the key to the caller, which sends it as "Authorization: Bearer KEY".
`

// keygen prints a new API key, and the entry that admits it.
func keygen(args []string, stdout io.Writer) error {
	name := "my-client"
	switch {
	case asksForHelp(args):
		return help([]string{"keygen"}, stdout)
	case len(args) > 1 || len(args) == 1 && strings.HasPrefix(args[0], "-"):
		return errors.New("usage: ackgate keygen [CLIENT-NAME] (ackgate keygen --help says more)")
	case len(args) == 1:
		name = args[0]
	}
	key, hash := access.NewKey()
	_, err := fmt.Fprintf(stdout, `The key, for the caller to send as "Authorization: Bearer KEY". It is stored nowhere:

  %s

The entry for the --config file, with the topics that it may write:

clients:
  - name: %s
    key_sha256: %q
    topics: []
`, key, strconv.Quote(name), hash)
	return err
}
