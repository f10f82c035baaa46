package report

import (
	"context"
	_ "embed"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/shoal-rl/shoal/internal/testing/testutil"
	"github.com/shoal-rl/shoal/study/results"
)

var keep = flag.String("keep", "", "a folder in which to keep the pages that the browser is shown")

//go:embed testdata/faults.js
var faultsScript string

// A browser is one tab of headless Chromium.
type browser struct {
	ctx context.Context

	mu     sync.Mutex
	events []string // requests, and whatever reached the console
}

func openBrowser(t *testing.T) *browser {
	path, err := exec.LookPath("chromium")
	if err != nil {
		testutil.Missing(t, "%v", err)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, stop := chromedp.NewExecAllocator(t.Context(), options...)
	t.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)

	b := &browser{ctx: ctx}
	if err := chromedp.Listen(ctx, b.note); err != nil {
		t.Fatal(err)
	}
	return b
}

func (b *browser) note(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if !strings.HasSuffix(e.Request.URL, ".html") {
			b.events = append(b.events, "request: "+e.Request.URL)
		}
	case *log.EventEntryAdded:
		b.events = append(b.events, "console: "+e.Entry.Text)
	case *runtime.EventExceptionThrown, *runtime.EventConsoleAPICalled:
		b.events = append(b.events, fmt.Sprintf("console: %T", e))
	}
}

// faults opens a page, and returns what is wrong with it on a phone or a desktop.
func (b *browser) faults(t *testing.T, page string) []string {
	t.Helper()
	dir := *keep
	if dir == "" {
		dir = t.TempDir()
	}
	path := filepath.Join(dir, filepath.Base(t.Name())+".html")
	if err := os.WriteFile(path, []byte(page), 0o666); err != nil {
		t.Fatal(err)
	}
	if err := chromedp.Do(b.ctx, chromedp.Navigate("file://"+path)); err != nil {
		t.Fatal(err)
	}
	var faults []string
	for _, width := range []int64{340, 1200} {
		if err := chromedp.Do(b.ctx, chromedp.EmulateViewport(width, 800)); err != nil {
			t.Fatal(err)
		}
		found, err := chromedp.Run(b.ctx, chromedp.Evaluate[[]string](faultsScript))
		if err != nil {
			t.Fatal(err)
		}
		for _, fault := range found {
			faults = append(faults, fmt.Sprintf("%s (at %d pixels)", fault, width))
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	faults, b.events = append(faults, b.events...), nil
	return faults
}

func TestPagesInChromium(t *testing.T) {
	b := openBrowser(t)
	for _, name := range slices.Sorted(maps.Keys(awkward)) {
		t.Run(name, func(t *testing.T) {
			for _, fault := range b.faults(t, render(t, awkward[name]()...)) {
				t.Error(fault)
			}
		})
	}

	t.Run("trained runs", func(t *testing.T) {
		market, data := trained(t, "testdata/market.yaml"), trained(t, "testdata/data.yaml")
		again := *data
		again.Dir = "again"
		page := render(t, market, data, &again)
		if got := strings.Join(matches(`<section id="(\w+)"`, page), " "); got != "runs verdict scores data curves picture1 picture2 tests grid config" {
			t.Errorf("the sections are %s", got)
		}
		wantText(t, page, "enter beyond ±0.802", "Entropy", "Signal 0.07", "different kinds of study", "R² against data.yaml")
		for _, fault := range b.faults(t, page) {
			t.Error(fault)
		}
	})

	t.Run("a price history", func(t *testing.T) {
		page := render(t, trained(t, "testdata/prices.yaml"))
		wantText(t, page, "Through time", "252 bars a year", "tabular (vote)", "hedge ratio", "fixed-point", "beats buy-and-hold")
		wantText(t, page, "The last 120 bars", "Return in each year", "where seeds stopped", "hit rate")
		for _, fault := range b.faults(t, page) {
			t.Error(fault)
		}
	})

	t.Run("many assets beside a run in price units", func(t *testing.T) {
		page := render(t, onPrices(t, "many", manyAssets(t)+", trade: allocate", tabular), onPrices(t, "units", onePair+", units: price", tabular))
		wantText(t, page, "The best and the worst of tabular (vote)", "Growth of 1", "P&L in each year")
		for _, fault := range b.faults(t, page) {
			t.Error(fault)
		}
	})

	t.Run("a partial run", func(t *testing.T) {
		r := awkward["markup"]()[0]
		u := &results.Unfinished{Name: r.Record.Name, Agents: []results.AgentCount{{Agent: markup[0], Done: 1}}}
		for _, c := range r.Curves[:8] {
			bands := c.Bands(r.Record.CurveMetrics, []int{1, 1, 3, 0, 0, 0, 0, 0})
			u.Found = append(u.Found, results.Interim{Agent: c.Agent, Label: markup[1], Curve: bands, Score: "mean_pnl"})
		}
		var page strings.Builder
		testutil.Must(t, WritePartial(&page, u))
		for _, fault := range b.faults(t, page.String()) {
			t.Error(fault)
		}
	})

	t.Run("a spoilt page shows each fault", func(t *testing.T) {
		spoilt := strings.Replace(render(t, usual().run()), "<main>", `<main><img src="absent.png"><div style="width:2000px">wide</div><p style="width:2em">-0.00451</p>
			<svg class="chart" style="height:0"></svg>
			<svg class="chart" aria-label="a" viewBox="0 0 360 99"><text x="355" y="20">cut off</text><text y="50">one</text><text y="52">two</text></svg>`, 1)
		faults := strings.Join(b.faults(t, spoilt), "\n")
		for _, kind := range []string{"request", "console", "foreign element", "overflow", "number wraps", "small figure", "no text alternative", "label outside", "labels overlap"} {
			if !strings.Contains(faults, kind+":") {
				t.Errorf("%q is not among the faults:\n%s", kind, faults)
			}
		}
	})
}
