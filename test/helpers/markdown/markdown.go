// Package markdown reads the manual's pages, so that tests can check their links and run their examples.
package markdown

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// A Page is what the tests need of one Markdown file.
type Page struct {
	// Anchors are the fragments that GitHub gives to the page's headings.
	Anchors []string
	// Links are the destinations of the page's links and images.
	Links  []string
	Blocks []Block
}

// A Block is a fenced code block.
type Block struct {
	// Line is the number of the line with the opening fence.
	Line     int
	Language string
	// File is the name after "file=" on the opening fence, or is empty.
	File string
	Text string
}

// Read parses the file at a path.
func Read(t testing.TB, path string) Page {
	t.Helper()
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	parser := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser()
	document := parser.Parse(text.NewReader(source))

	var page Page
	timesSeen := map[string]int{}
	visit(document, func(node ast.Node) {
		switch node := node.(type) {
		case *ast.Heading:
			anchor := anchorOf(node, source)
			earlier := timesSeen[anchor]
			timesSeen[anchor]++
			if earlier > 0 {
				anchor = fmt.Sprintf("%s-%d", anchor, earlier)
			}
			page.Anchors = append(page.Anchors, anchor)
		case *ast.Link:
			page.Links = append(page.Links, string(node.Destination))
		case *ast.Image:
			page.Links = append(page.Links, string(node.Destination))
		case *ast.FencedCodeBlock:
			page.Blocks = append(page.Blocks, blockOf(node, source))
		}
	})
	return page
}

// ReadFileBlock returns the text of the block that the page at a path marks with "file=" and a name.
// It ends the test if there is none.
func ReadFileBlock(t testing.TB, path, name string) string {
	t.Helper()
	for _, block := range Read(t, path).Blocks {
		if block.File == name {
			return block.Text
		}
	}
	t.Fatalf("%s has no block for the file %s", path, name)
	return ""
}

// visit calls a function for a node and for each node below it, in the order of the text.
func visit(node ast.Node, call func(ast.Node)) {
	call(node)
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		visit(child, call)
	}
}

var droppedFromAnchors = regexp.MustCompile(`[^\pL\pN _-]`)

func anchorOf(heading *ast.Heading, source []byte) string {
	var title strings.Builder
	visit(heading, func(node ast.Node) {
		part, isText := node.(*ast.Text)
		if isText {
			title.Write(part.Value(source))
		}
	})
	words := droppedFromAnchors.ReplaceAllString(strings.ToLower(title.String()), "")
	return strings.ReplaceAll(words, " ", "-")
}

func blockOf(node *ast.FencedCodeBlock, source []byte) Block {
	block := Block{
		Line:     1 + bytes.Count(source[:node.Pos()], []byte("\n")),
		Language: string(node.Language(source)),
		Text:     string(node.Lines().Value(source)),
	}
	if node.Info != nil {
		_, block.File, _ = strings.Cut(string(node.Info.Value(source)), " file=")
	}
	return block
}
