package study_test

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/study"
)

var update = flag.Bool("update", false, "rewrite the key tables of docs/configuration.md")

func TestReferencePageIsCurrent(t *testing.T) {
	const (
		path   = "../docs/configuration.md"
		marker = "<!-- From here on the page is generated: go test ./study -run ReferencePage -update -->\n"
	)
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	want, _, _ := strings.Cut(string(page), marker)
	want += marker
	for _, g := range study.KeyGroups() {
		if g.Summary != "For tests." { // the kinds that this package's tests register
			want += "\n" + g.Markdown()
		}
	}
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if string(page) != want {
		t.Error("the keys have changed; run go test ./study -run ReferencePage -update")
	}
}
