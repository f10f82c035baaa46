package cli

import (
	"io"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/results"
)

func TestProgressIsLiveOnATerminalAndSparseElsewhere(t *testing.T) {
	for width, want := range map[int]string{
		0:  "[] a (1 of 2): 3 seeds done\n",
		80: "\r[] a (1 of 2): 25%\x1b[K\r\x1b[K[] a (1 of 2): 3 seeds done\n",
		15: "\r[] a (1 \x1b[K\r\x1b[K[] a (1 of 2): 3 seeds done\n",
	} {
		var out strings.Builder
		p := newProgress(&out, &study.Config{Seeds: 3, Agents: []study.Agent{{Name: "a"}, {Name: "b"}}}, study.Shard{})
		p.width, p.shown = width, time.Now().Add(-time.Second)
		p.report(0, 0.25)
		p.report(0, 1)
		if got := regexp.MustCompile(` *[0-9.]+s]`).ReplaceAllString(out.String(), "]"); got != want {
			t.Errorf("at width %d got %q; want %q", width, got, want)
		}
	}
}

func TestProgressHasTheScoreAndTheTimeLeft(t *testing.T) {
	p := newProgress(io.Discard, &study.Config{Seeds: 3, Agents: []study.Agent{{Name: "a"}, {Name: "b"}}}, study.Shard{})
	p.shares = []float64{0.25, 0.75}
	// The run resumes at half of the first agent, and then does a hundredth of it a second. The second takes 300 seconds.
	p.report(0, 0)
	for second := 1; second <= 10; second++ {
		p.began = time.Now().Add(-time.Duration(second) * time.Second)
		p.report(0, 0.5+float64(second)/100)
	}
	gain := results.Band{Metric: results.Metric{Name: "gain", Label: "gain"}, ByStep: []results.Quantiles{{Median: 1}, {Median: 0.012345}}}
	p.see(results.Interim{Agent: "a", Score: "gain", Curve: results.Bands{Steps: []int{10, 4000}, Seeds: []int{3, 2}, Metrics: []results.Band{gain}}})
	if got, want := p.state(), "60%, about 5m40s left in all; gain 0.0123 at step 4,000 (median of 2 seeds)"; !strings.HasSuffix(got, want) {
		t.Errorf("got %q; want %q", got, want)
	}
}

func TestSolvingIsShownAtOnceAndThenAsOftenAsTraining(t *testing.T) {
	for width, want := range map[int]string{
		0:  "[] solving 3 markets\n",
		80: "\r[] solving 3 markets\x1b[K\r[] solving 3 markets: 1 done\x1b[K",
	} {
		var out strings.Builder
		p := newProgress(&out, &study.Config{}, study.Shard{})
		p.width = width
		p.solving(0, 3)
		p.shown = time.Now().Add(-time.Second)
		p.solving(1, 3)
		if got := regexp.MustCompile(` *[0-9.]+s]`).ReplaceAllString(out.String(), "]"); got != want {
			t.Errorf("at width %d got %q; want %q", width, got, want)
		}
	}
}
