// Package docs tests the manual: its links, its manifests and what its recipes promise.
package docs

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"gatewright.dev/test/internal/harness"
)

type page struct {
	anchors []string
	links   []string
	code    []string // Inline code.
	blocks  []block
}

// A block of YAML, with the anchor of the heading above it.
type block struct{ section, yaml string }

func markdownFiles(t testing.TB) []string {
	t.Helper()
	return strings.Fields(harness.Run(t, "git", "ls-files", "--cached", "--others", "--exclude-standard", "*.md"))
}

var (
	notInAnchors = regexp.MustCompile(`[^\pL\pN _-]`)
	manifestLine = regexp.MustCompile(`(?m)^apiVersion:`)
)

func read(t testing.TB, path string) (p page) {
	t.Helper()
	source, err := os.ReadFile(path)
	harness.Must(t, err)
	root := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	var section string
	visit(root, func(node ast.Node) {
		switch node := node.(type) {
		case *ast.Heading:
			words := notInAnchors.ReplaceAllString(strings.ToLower(plain(node, source)), "")
			section = strings.ReplaceAll(words, " ", "-")
			p.anchors = append(p.anchors, section)
		case *ast.Link:
			p.links = append(p.links, string(node.Destination))
		case *ast.Image:
			p.links = append(p.links, string(node.Destination))
		case *ast.CodeSpan:
			p.code = append(p.code, plain(node, source))
		case *ast.FencedCodeBlock:
			content, language := string(node.Lines().Value(source)), string(node.Language(source))
			if language == "yaml" || language == "yml" || manifestLine.MatchString(content) {
				p.blocks = append(p.blocks, block{section, content})
			}
		}
	})
	return p
}

func visit(node ast.Node, do func(ast.Node)) {
	do(node)
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		visit(child, do)
	}
}

func plain(node ast.Node, source []byte) (words string) {
	visit(node, func(node ast.Node) {
		if node, ok := node.(*ast.Text); ok {
			words += string(node.Value(source))
		}
	})
	return words
}

// manifestsAt returns the YAML under a heading, which is named as in a link from docs/.
func manifestsAt(t testing.TB, link string) string {
	t.Helper()
	path, section, _ := strings.Cut(link, "#")
	for _, block := range read(t, "docs/"+path).blocks {
		if block.section == section {
			return block.yaml
		}
	}
	t.Fatalf("there is no YAML at %s", link)
	return ""
}
