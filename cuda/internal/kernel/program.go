package kernel

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/graph/ir"
)

// A generator turns one program into steps.
type generator struct {
	layout *Layout
	class  class
	memory *memory

	counters map[*ir.Buffer]string // the C variables of the open loops
	runs     float64               // of the current block, in one run of the program
	clock    int                   // passes so far
	names    int                   // variables named by fresh
	stage    *stage
	pass     *pass
	fetched  map[*ir.Node]bool // from memory to the registers of this pass

	// The step being written.
	code  strings.Builder
	uses  []use
	flops float64
}

func (g *generator) printf(format string, args ...any) { fmt.Fprintf(&g.code, format+"\n", args...) }

func (g *generator) fresh(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

// step collects what write prints, and the slots that it touches.
func (g *generator) step(write func()) *step {
	g.code.Reset()
	g.uses, g.flops = nil, 0
	g.clock++
	write()
	return &step{code: g.code.String(), uses: g.uses, flops: g.flops}
}

// touch records that the current step makes so many accesses to a slot, over all
// tiles, and returns the C expression for element i.
func (g *generator) touch(s *slot, i index, accesses int, write bool) string {
	s.first, s.last = min(s.first, g.clock), max(s.last, g.clock)
	s.accesses += g.runs * float64(accesses)
	s.written = s.written || write
	at := slices.IndexFunc(g.uses, func(u use) bool { return u.slot == s && u.write == write })
	if at < 0 {
		at, g.uses = len(g.uses), append(g.uses, use{slot: s, write: write})
	}
	// A word is fetched once for each tile that wants it, however many threads do.
	tiles := 1
	if g.stage != nil && (s.tile || !slices.ContainsFunc(i.terms, func(t term) bool { return t.code == "tile" })) {
		tiles = g.stage.tiles
	}
	g.uses[at].words = max(g.uses[at].words, float64(min(accesses, s.words*tiles)))
	return g.memory.element(s, i)
}

func loop(head string, trips int, body []*step) *step {
	l := &step{code: head + " {", trips: trips, body: body, ordered: true}
	for _, s := range body {
		l.uses = append(l.uses, s.uses...)
	}
	return l
}

// each repeats body for a variable from 0 to count-1. Short loops are unrolled,
// without which the arrays that they index could not live in registers.
func (g *generator) each(name string, count int, body func(i index)) {
	if count == 1 {
		body(index{})
		return
	}
	if count <= unrolled {
		g.printf("#pragma unroll")
	} else {
		g.printf("#pragma unroll 4")
	}
	g.printf("for (int %[1]s = 0; %[1]s < %d; %[1]s++) {", name, count)
	body(variable(name, count))
	g.printf("}")
}

// spread shares items from 0 to limit-1 among the threads. limit is a C
// expression that is at most count.
func (g *generator) spread(count int, limit any, body func(item index)) {
	if count <= g.class.threads {
		g.printf("if (thread < %v) {", limit)
		body(variable("thread", count))
	} else {
		g.printf("#pragma unroll 1")
		g.printf("for (int item = thread; item < %v; item += %d) {", limit, g.class.threads)
		body(variable("item", count))
	}
	g.printf("}")
}

func (g *generator) program(p *ir.Program) []*step {
	g.counters, g.runs, g.clock, g.names = map[*ir.Buffer]string{}, 1, 0, 0
	body := loop("#pragma unroll 1\nfor (long long time = 0; time < times; time++)", 1, g.steps(p.Steps))
	return []*step{g.copyResident(false), body, g.copyResident(true)}
}

// copyResident moves the buffers that have a place in shared memory there, or back.
func (g *generator) copyResident(back bool) *step {
	return g.step(func() {
		for _, s := range g.memory.slots {
			if s.buffer == nil || s.space != inShared || back && !s.written {
				continue
			}
			g.spread(s.words, s.words, func(i index) {
				home := g.memory.pointer(s.typ, inState, g.layout.Offsets[s.buffer])
				to, from := g.touch(s, i, s.words, !back), fmt.Sprintf("(%s)[%v]", home, i.times(g.layout.Lanes))
				if back {
					to, from = from, to
				}
				g.printf("%s = %s;", to, from)
			})
		}
	})
}

func (g *generator) steps(steps []ir.Step) []*step {
	var out []*step
	for _, s := range steps {
		if s.Block != nil {
			out = append(out, g.block(s.Block)...)
		} else if s.Loop.Count > 0 {
			out = append(out, g.loop(s.Loop)...)
		}
	}
	return out
}

// loop keeps the counter in a register, and stores only its last value.
func (g *generator) loop(l *ir.Loop) []*step {
	name, outside := g.fresh("counter"), g.runs
	head := fmt.Sprintf("for (int %[1]s = 0; %[1]s < %d; %[1]s++)", name, l.Count)
	if l.Reverse {
		head = fmt.Sprintf("for (int %[1]s = %d; %[1]s >= 0; %[1]s--)", name, l.Count-1)
	}
	g.counters[l.Counter], g.runs = name, outside*float64(l.Count)
	body := g.steps(l.Body)
	delete(g.counters, l.Counter)
	g.runs = outside
	return []*step{loop("#pragma unroll 1\n"+head, l.Count, body), g.step(func() {
		g.printf("if (thread == 0) %s = %d;", g.touch(g.memory.buffer(l.Counter), index{}, 1, true), l.At(l.Count-1))
	})}
}

// block leaves the last additions of all the sums of a level to its end, where
// they share one barrier.
func (g *generator) block(b *ir.Block) []*step {
	var out []*step
	var sums []*sum
	for i, s := range b.Stages {
		g.stage = newStage(s, g.class)
		out = append(out, g.tiles()...)
		sums = append(sums, g.stage.sums...)
		g.stage = nil
		if i == len(b.Stages)-1 || b.Stages[i+1].Level != s.Level {
			out = append(out, g.step(func() { g.finish(sums) }))
			sums = nil
		}
	}
	return out
}

// tiles writes the current stage.
func (g *generator) tiles() []*step {
	s := g.stage
	out := []*step{g.step(g.declareSums)}
	first := g.clock + 1
	var passes []*step
	for _, g.pass = range s.passes {
		passes = append(passes, g.step(g.writePass))
	}
	g.pass = nil
	if s.tiles > 1 {
		l := loop(fmt.Sprintf("#pragma unroll 1\nfor (int tile = 0; tile < %d; tile++)", s.tiles), 1, passes)
		// Tiles touch different rows of whole values, but share the slots of a tile.
		l.tiles, l.ordered = s.tiles, slices.ContainsFunc(s.Nodes, scattersMany)
		for _, u := range l.uses {
			if u.slot.tile {
				l.ordered = true
			} else {
				u.slot.first, u.slot.last = min(u.slot.first, first), max(u.slot.last, g.clock)
			}
		}
		passes = []*step{l}
	}
	return append(append(out, passes...), g.step(g.releaseSums))
}
