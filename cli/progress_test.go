package cli

import (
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
	p := newProgress(nil, &study.Config{Seeds: 3, Agents: []study.Agent{{Name: "a"}}}, study.Shard{})
	// The run resumes at a half, and then does a hundredth a second.
	p.paces[0].add(0, 0)
	for second := 1; second <= 10; second++ {
		p.done[0] = 0.5 + float64(second)/100
		p.paces[0].add(time.Duration(second)*time.Second, p.done[0])
	}
	gain := results.Band{Metric: results.Metric{Name: "gain", Label: "gain"}, ByStep: []results.Quantiles{{Median: 1}, {Median: 0.012345}}}
	p.see(results.Interim{Agent: "a", Score: "gain", Curve: results.Bands{Steps: []int{10, 4000}, Seeds: []int{3, 2}, Metrics: []results.Band{gain}}})
	if got, want := p.state(), "60%, 40s left; gain 0.0123 at step 4,000 (median of 2 seeds)"; !strings.HasSuffix(got, want) {
		t.Errorf("got %q; want %q", got, want)
	}
}
