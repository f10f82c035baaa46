package manual

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const root = "../../.."

var (
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN_ -]`)
)

// prose is a page without its fenced blocks.
func prose(t *testing.T, path string) string {
	return fenced.ReplaceAllString(read(t, path), "")
}

// anchors names a page's headings as GitHub does.
func anchors(t *testing.T, path string) map[string]bool {
	names := map[string]bool{}
	for _, match := range heading.FindAllStringSubmatch(prose(t, path), -1) {
		plain := strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-")
		name := plain
		for n := 1; names[name]; n++ {
			name = fmt.Sprintf("%s-%d", plain, n)
		}
		names[name] = true
	}
	return names
}

func pages(t *testing.T, pattern string) []string {
	paths, err := filepath.Glob(filepath.Join(root, pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no page matches %s: %v", pattern, err)
	}
	return paths
}

func TestLinksLeadToFilesAndHeadings(t *testing.T) {
	all := append(pages(t, "*.md"), pages(t, "docs/*.md")...)
	headings := map[string]map[string]bool{}
	for _, page := range all {
		headings[page] = anchors(t, page)
	}
	for _, page := range all {
		for _, match := range link.FindAllStringSubmatch(prose(t, page), -1) {
			if strings.Contains(match[1], "://") {
				continue
			}
			file, anchor, _ := strings.Cut(match[1], "#")
			target := filepath.Join(filepath.Dir(page), cmp.Or(file, filepath.Base(page)))
			if _, err := os.Stat(target); err != nil || anchor != "" && !headings[target][anchor] {
				t.Errorf("%s links to %s, which does not exist", filepath.Base(page), match[1])
			}
		}
	}
}

func TestTheReadmeLinksToEveryPage(t *testing.T) {
	readme := read(t, filepath.Join(root, "README.md"))
	for _, page := range pages(t, "docs/*.md") {
		if name := "docs/" + filepath.Base(page); !strings.Contains(readme, "("+name+")") {
			t.Errorf("it has no link to %s", name)
		}
	}
}
