package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/term"
	"gonum.org/v1/gonum/floats"

	"github.com/shoal-rl/shoal/report/terminal"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/results"
)

const (
	livePeriod = 100 * time.Millisecond // between redraws on a terminal
	logPeriod  = 15 * time.Second       // between lines in a log
)

// progress prints a line for each finished agent. In between, it redraws one
// line on a terminal, and writes a line now and then anywhere else.
type progress struct {
	mu           sync.Mutex
	out          io.Writer
	finished     string // the words for a finished agent, such as "20 seeds done"
	config       *study.Config
	width        int               // of the terminal, or 0 if there is none
	done         []float64         // for each agent
	shares       []float64         // of the time of the whole run, likewise
	pace         pace              // of the whole run
	scores       map[string]string // in words, by agent
	began, shown time.Time
}

func newProgress(out io.Writer, config *study.Config, shard study.Shard) *progress {
	now := time.Now()
	p := &progress{out: out, config: config, done: make([]float64, len(config.Agents)), began: now, shown: now}
	p.shares = make([]float64, len(config.Agents))
	p.scores = map[string]string{}
	p.finished = count(config.Seeds, "seed") + " done"
	if !shard.Whole() {
		p.finished = shard.String() + " done"
	}
	if file, ok := out.(*os.File); ok && os.Getenv("TERM") != "dumb" {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil {
			p.width = width
		}
	}
	return p
}

func (p *progress) notice(sentence string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.clear()
	fmt.Fprintln(p.out, sentence)
}

// see notes the score of an agent's latest training.
func (p *progress) see(found results.Interim) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.scores[found.Agent] = results.JoinLabels(terminal.CurrentScore(found), found.Label)
}

func (p *progress) report(agent int, done float64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done[agent] = done
	p.pace.add(time.Since(p.began), floats.Dot(p.shares, p.done))
	if done == 1 {
		p.clear()
		fmt.Fprintln(p.out, p.line(agent, p.finished))
		p.shown = time.Now()
	} else if p.due() {
		p.show(p.state())
	}
}

// solving says at once that markets are being solved, since one may take long, and then how many are.
func (p *progress) solving(solved, all int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch markets := count(all, "market"); {
	case solved == 0:
		p.show(p.stamp("solving " + markets))
	case p.due():
		p.show(p.stamp(fmt.Sprintf("solving %s: %d done", markets, solved)))
	}
}

// due reports whether it is time to show the state again.
func (p *progress) due() bool {
	if p.width > 0 {
		return time.Since(p.shown) >= livePeriod
	}
	return time.Since(p.shown) >= logPeriod
}

// show redraws the terminal's line, or adds one to a log.
func (p *progress) show(state string) {
	if p.width > 0 {
		line := []rune(state)
		fmt.Fprint(p.out, "\r", string(line[:min(len(line), p.width-1)]), eraseToEnd)
	} else {
		fmt.Fprintln(p.out, state)
	}
	p.shown = time.Now()
}

// current is the first agent that is not finished. Workers may be busy with the
// next as well, but a line that flickers between two is hard to read.
// One that is under way comes first, since the others wait for the end of a search.
func (p *progress) current() int {
	if begun := slices.IndexFunc(p.done, func(done float64) bool { return done > 0 && done < 1 }); begun >= 0 && p.config.Search != nil {
		return begun
	}
	return slices.IndexFunc(p.done, func(done float64) bool { return done < 1 })
}

// state says how far the current agent is, how long the run will still take, and what the agent scores.
func (p *progress) state() string {
	agent := p.current()
	text := fmt.Sprintf("%d%%", int(100*p.done[agent]))
	if left, ok := p.pace.left(); ok {
		text += ", about " + roughly(left) + " left in all"
	}
	if score := p.scores[p.config.Agents[agent].Name]; score != "" {
		text += "; " + score
	}
	return p.line(agent, text)
}

func (p *progress) line(agent int, state string) string {
	return p.stamp(fmt.Sprintf("%s (%d of %d): %s", p.config.Agents[agent].Name, agent+1, len(p.done), state))
}

func (p *progress) stamp(text string) string {
	return fmt.Sprintf("[%5.1fs] %s", time.Since(p.began).Seconds(), text)
}

const eraseToEnd = "\x1b[K"

func (p *progress) clear() {
	if p.width > 0 {
		fmt.Fprint(p.out, "\r", eraseToEnd)
	}
}
