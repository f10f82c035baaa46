package report

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"html/template"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/study/results"
)

// Mark is near the top of every report, and tells one from other files.
const Mark = `<meta name="generator" content="shoal">`

// Limits that keep a page readable, and under 5 MB whatever the study.
const (
	MaxRuns = 12

	maxEntries   = 36 // agents in one block's charts
	maxScores    = 6
	maxRows      = 300
	maxBlocks    = 24      // in a section
	sectionBytes = 400_000 // for a section's blocks, though the first is always kept
)

//go:embed page.html page.css
var files embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{"unbroken": unbroken}).ParseFS(files, "*"))

// A section's blocks are drawn only as they are asked for.
type section struct {
	id, title string
	blocks    iter.Seq[block]
}

// A block has any of these parts, which the page shows in this order.
type block struct {
	Heading  string
	Verdicts []verdictItem
	Notes    []string
	Legend   []legendKey
	Scale    *scale
	Panels   []panel
	InPairs  bool     // two panels to a row at most
	Caption  string   // how to read the panels
	Tables   []*table // those with no rows are left out
	Listing  *listing
}

// explain adds a sentence to the caption, unless it is there already.
func (b *block) explain(sentence string) {
	if !strings.Contains(b.Caption, sentence) {
		b.Caption = strings.TrimSpace(b.Caption + " " + sentence)
	}
}

type panel struct {
	Title string
	Key   *legendKey // whose panel it is, if one agent's
	Chart template.HTML
}

type listing struct {
	Title, Text string
	Folded      bool
}

// Write draws the page for one run, or for up to [MaxRuns] side by side. The same
// runs give the same bytes.
func Write(w io.Writer, runs ...*results.Run) error {
	for _, r := range runs {
		if err := checkPictures(r); err != nil {
			return err
		}
	}
	v := newView(runs)
	p := page{Title: v.title(), Facts: v.facts(), Warnings: Incomparable(runs...)}
	if p.Warnings != nil {
		p.Caution = "These runs are not comparable in every respect."
	}
	return p.write(w, v.sections())
}

// A page is what page.html is filled with.
type page struct {
	Title    string
	Facts    []string
	Caution  string   // stands out above all sections
	Warnings []string // its reasons
	Sections []drawnSection
}

type drawnSection struct {
	ID, Title string
	Blocks    template.HTML
	Cut       bool
}

func (p page) write(w io.Writer, sections []section) error {
	for _, s := range sections {
		blocks, cut, err := s.draw()
		if err != nil {
			return err
		}
		if blocks != "" {
			p.Sections = append(p.Sections, drawnSection{s.id, s.title, blocks, cut})
		}
	}
	return templates.ExecuteTemplate(w, "page.html", p)
}

func (v *view) sections() []section {
	return slices.Concat([]section{
		{"runs", "Between runs", v.betweenRuns},
		{"verdict", "Verdict", v.verdicts},
		{"walk", "Through time", v.walks},
		{"positions", "Positions", v.positions},
		{"assets", "Assets", v.assets},
		{"scores", "Scores by seed", v.firstScores},
		{"search", "Search", v.searches},
		{"keys", "R² across settings", v.dataKeys},
		{"data", "R² against examples", v.dataCurves},
		{"factors", "Factors and errors", v.factors},
		{"curves", "Learning curves", v.curves},
	}, v.pictureSections(), []section{
		{"tests", "Across tests", v.acrossTests},
		{"grid", "Grid", v.grids},
		{"config", "Config", v.configs},
	})
}

// draw returns as many blocks as the limits allow, and whether there were more. A
// caption stands only under the first figure that it explains.
func (s section) draw() (blocks template.HTML, cut bool, err error) {
	var out bytes.Buffer
	count, explained := 0, map[string]bool{}
	for b := range s.blocks {
		b.Tables = slices.DeleteFunc(b.Tables, func(t *table) bool { return len(t.Rows) == 0 })
		if len(b.Panels)+len(b.Verdicts)+len(b.Notes)+len(b.Tables) == 0 && b.Listing == nil {
			continue
		}
		if explained[b.Caption] {
			b.Caption = ""
		}
		explained[b.Caption] = true
		before := out.Len()
		if err := templates.ExecuteTemplate(&out, "block", b); err != nil {
			return "", false, err
		}
		count++
		if count > maxBlocks || count > 1 && out.Len() > sectionBytes {
			out.Truncate(before)
			cut = true
			break
		}
	}
	return template.HTML(out.String()), cut, nil
}

func (v *view) title() string {
	if len(v.runs) == 1 {
		return v.runs[0].Record.Name
	}
	return fmt.Sprintf("%d runs compared", len(v.runs))
}

// facts has a line for each run. It leaves out timings, so that a repeated run
// gives the same page.
func (v *view) facts() []string {
	var lines []string
	for _, r := range v.runs {
		parts := []string{plural(r.Record.Seeds, "seed"), plural(len(r.Record.Agents), "agent")}
		if len(r.JudgedTests()) > 1 {
			parts = append(parts, plural(len(r.Record.Tests), "test"))
		}
		if len(r.Record.Points) > 1 {
			parts = append(parts, plural(len(r.Record.Points), "grid point"))
		}
		parts = append(parts, r.Record.Device, "shoal "+r.Record.Version)
		if r.label != "" {
			parts[0] = r.label + ": " + parts[0]
		}
		lines = append(lines, joined(parts...))
	}
	return lines
}

func (v *view) configs(yield func(block) bool) {
	for _, r := range v.runs {
		if !yield(block{Listing: &listing{
			Title:  cmp.Or(r.label, "Every key, with the defaults filled in"),
			Text:   strings.TrimSpace(r.Config),
			Folded: len(v.runs) > 1,
		}}) {
			return
		}
	}
}
