package cli

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/shoal-rl/shoal/study"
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
