package config

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"sync"
)

// errNotAPath is never shown with the value, which is probably a secret.
var errNotAPath = errors.New("it takes the path of a file, not its contents")

func filePath(target *string) func(string) error {
	return func(text string) error {
		const longestName, jwtStart = 255, "eyJ"
		lastName := text[strings.LastIndexByte(text, '/')+1:]
		if strings.ContainsAny(text, "\r\n") || strings.Contains(text, "-----BEGIN") || strings.HasPrefix(text, jwtStart) || len(lastName) > longestName {
			return errNotAPath
		}
		*target = text
		return nil
	}
}

// WithoutPath takes the path out of an error from ReadFile, for a setting where
// a secret is easily given in the path's place.
func WithoutPath(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	return err
}

// pipes holds what was read from files that give their contents only once.
var pipes struct {
	sync.Mutex
	read []pipe
}

type pipe struct {
	info fs.FileInfo
	data []byte
}

// ReadFile is os.ReadFile, except that a pipe, as in --config <(...), gives the
// same contents each time. Files are read again to reload them, and an empty
// one would pass for a config with no clients.
func ReadFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil || info.Mode().IsRegular() {
		return os.ReadFile(path)
	}
	pipes.Lock()
	defer pipes.Unlock()
	for _, p := range pipes.read {
		if os.SameFile(p.info, info) {
			return p.data, nil
		}
	}
	data, err := os.ReadFile(path)
	if err == nil {
		pipes.read = append(pipes.read, pipe{info, data})
	}
	return data, err
}
