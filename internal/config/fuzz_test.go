package config

import (
	"os"
	"strings"
	"testing"
)

// FuzzValues checks that whatever a parser accepts means the same when it is
// written out and read again.
func FuzzValues(f *testing.F) {
	for _, kind := range valueKinds {
		for text := range kind.good {
			f.Add(text)
		}
		for text := range kind.bad {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, kind := range valueKinds {
			value, err := kind.parse(text)
			if err != nil {
				continue
			}
			written := value
			if kind.name == "brokers" || kind.name == "origins" {
				written = value[1 : len(value)-1]
			} else if kind.name == "retries" && value == "-1" {
				written = untilDeadline
			}
			if again, err := kind.parse(written); err != nil || again != value {
				t.Errorf("%s: %q gave %s, and that gave %s, %v", kind.name, text, value, again, err)
			}
		}
	})
}

// FuzzFile checks that any file gives usable settings or an error that says
// where to look.
func FuzzFile(f *testing.F) {
	for _, content := range sameFiles {
		f.Add(content)
	}
	for _, test := range badFiles {
		f.Add(test.content)
	}
	path := writeFile(f, "")
	f.Fuzz(func(t *testing.T, content string) {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		c, err := Load([]string{"--config", path}, nil)
		if err != nil {
			if !strings.Contains(err.Error(), path) && !strings.Contains(err.Error(), "--brokers") {
				t.Errorf("the error names no place: %v", err)
			}
		} else if c.Dev == (len(c.Brokers) > 0) || c.DeliveryTimeout <= 0 || c.DeliveryTimeout > c.MaxDeliveryTimeout || c.BufferMemory <= 0 || c.PoolSize <= 0 {
			t.Errorf("accepted %+v", c)
		}
	})
}
