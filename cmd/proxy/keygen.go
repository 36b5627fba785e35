package main

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"ackgate/internal/access"
)

// keygen prints a new API key, and the entry that admits it.
func keygen(args []string, stdout io.Writer) error {
	name := "my-client"
	switch {
	case len(args) > 1 || len(args) == 1 && strings.HasPrefix(args[0], "-"):
		return errors.New("usage: ackgate keygen [CLIENT-NAME]")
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
