//go:build clients

package clients

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"ackgate/test/helpers/tools"
)

// This file turns the recipes in the docs into configuration files, so that the
// tests of syslog-ng and Alertmanager run what a reader would paste.

// The placeholders in the recipes.
const (
	recipeURL     = "http://localhost:8080"
	recipeKey     = "PASTE-THE-KEY"
	recipeKeyHash = "PASTE-THE-HASH-FROM-KEYGEN"
)

// shipperKey is the API key that the senders use.
const shipperKey = "the-key-of-a-shipper-under-test"

var (
	shipperKeyHash  = fmt.Sprintf("%x", sha256.Sum256([]byte(shipperKey)))
	recipeCodeBlock = regexp.MustCompile("(?ms)^```\\w[^\n]*\n(.*?)^```$")
)

// A recipe is the text of a configuration file, taken from a code block in the docs.
type recipe struct {
	t    *testing.T
	text string
}

// readRecipes returns the code blocks under a second-level heading of a page in
// docs/. It ends the test unless there are exactly count of them.
func readRecipes(t *testing.T, page, heading string, count int) []recipe {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(tools.Root(t), "docs", page))
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(text), "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")

	var recipes []recipe
	for _, block := range recipeCodeBlock.FindAllStringSubmatch(section, -1) {
		recipes = append(recipes, recipe{t: t, text: block[1]})
	}
	if len(recipes) != count {
		t.Fatalf("docs/%s has %d code blocks under %q, want %d", page, len(recipes), heading, count)
	}
	return recipes
}

// replace returns the recipe with every occurrence of old replaced. It ends the test
// if there is none, so that a changed recipe is not run with its own address or paths.
func (r recipe) replace(old, replacement string) recipe {
	r.t.Helper()
	if !strings.Contains(r.text, old) {
		r.t.Fatalf("the recipe no longer has %q:\n%s", old, r.text)
	}
	r.text = strings.ReplaceAll(r.text, old, replacement)
	return r
}

// prepend returns the recipe with text before it.
func (r recipe) prepend(text string) recipe {
	r.text = text + r.text
	return r
}

// save writes the recipe to a temporary file of this name, and returns its path.
func (r recipe) save(name string) string {
	r.t.Helper()
	path := filepath.Join(r.t.TempDir(), name)
	err := os.WriteFile(path, []byte(r.text), 0o600)
	if err != nil {
		r.t.Fatal(err)
	}
	return path
}
