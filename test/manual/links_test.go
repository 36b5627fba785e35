// Package manual tests the README and the pages in docs: their links lead somewhere, and their
// examples print what they show. docs/testing.md has the rules for writing an example.
package manual

import (
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ackgate/test/helpers/markdown"
)

const root = "../.."

// pagePaths returns the paths of the manual's pages, relative to the project's folder.
func pagePaths(t *testing.T) []string {
	t.Helper()
	var paths []string
	for _, pattern := range []string{"*.md", "docs/*.md", "examples/*.md"} {
		matches, err := fs.Glob(os.DirFS(root), pattern)
		if err != nil || len(matches) == 0 {
			t.Fatalf("no page matches %s: %v", pattern, err)
		}
		paths = append(paths, matches...)
	}
	return paths
}

func TestLinks(t *testing.T) {
	for _, path := range pagePaths(t) {
		page := filepath.Join(root, path)
		for _, link := range markdown.Read(t, page).Links {
			destination, err := url.Parse(link)
			if err != nil {
				t.Errorf("%s: %v", path, err)
				continue
			}
			if destination.IsAbs() {
				continue
			}
			target := page
			if destination.Path != "" {
				target = filepath.Join(filepath.Dir(page), destination.Path)
			}
			_, err = os.Stat(target)
			if err != nil {
				t.Errorf("%s links to %s, which does not exist", path, link)
				continue
			}
			if destination.Fragment != "" && !slices.Contains(markdown.Read(t, target).Anchors, destination.Fragment) {
				t.Errorf("%s links to %s, and that page has no such heading", path, link)
			}
		}
	}
}

func TestTheREADMEListsEveryPage(t *testing.T) {
	links := markdown.Read(t, filepath.Join(root, "README.md")).Links
	for _, path := range pagePaths(t) {
		if strings.HasPrefix(path, "docs/") && !slices.Contains(links, path) {
			t.Errorf("README.md has no link to %s", path)
		}
	}
}
