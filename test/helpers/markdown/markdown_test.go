package markdown

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// The manual's tests check only what Read finds, so they would pass if it missed a link or a block.
func TestReadFindsEveryHeadingLinkAndBlock(t *testing.T) {
	lines := []string{
		"# Use `acks=all`, or not",
		"See [a page](a.md#part) and ![a picture](b.png).",
		"",
		"| Column |",
		"| --- |",
		"| [In a table](c.md) |",
		"",
		"## Again",
		"## Again",
		"```console",
		"$ echo [no link](d.md)",
		"```",
		"1. In a list:",
		"   ```yaml file=e.yaml",
		"   a: 1",
		"   ```",
		"",
	}
	path := filepath.Join(t.TempDir(), "page.md")
	err := os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	want := Page{
		Anchors: []string{"use-acksall-or-not", "again", "again-1"},
		Links:   []string{"a.md#part", "b.png", "c.md"},
		Blocks: []Block{
			{Line: 10, Language: "console", Text: "$ echo [no link](d.md)\n"},
			{Line: 14, Language: "yaml", File: "e.yaml", Text: "a: 1\n"},
		},
	}
	got := Read(t, path)
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}
