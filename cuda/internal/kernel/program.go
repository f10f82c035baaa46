package kernel

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/graph/ir"
)

// A generator turns one program into steps.
type generator struct {
	layout *Layout
	target Target
	class  class
	memory *memory

	counters map[*ir.Buffer]string // the C variables of the open loops
	runs     float64               // of the current block, in one run of the program
	clock    int                   // passes so far
	names    int                   // variables named by fresh
	work     int64                 // estimated nanoseconds of the blocks so far, in one run of the program
	longest  int64                 // of any one block
	outlined map[string]string     // the names of the functions that passes share, by their code
	stage    *stage
	pass     *pass
	fetched  map[*ir.Node]bool // from memory to the registers of this pass

	// The step being written.
	code     bytes.Buffer
	uses     []use
	flops    float64
	barriers int // within it, for one tile
}

func (g *generator) printf(format string, args ...any) { fmt.Fprintf(&g.code, format+"\n", args...) }

func (g *generator) fresh(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

// step collects what write prints, and the slots that it touches.
func (g *generator) step(write func()) *step {
	g.code.Reset()
	g.uses, g.flops, g.barriers = nil, 0, 0
	g.clock++
	write()
	return &step{code: g.code.String(), uses: g.uses, flops: g.flops, barriers: g.barriers}
}

// touch records that the current step makes so many accesses to a slot, over all
// tiles, and returns the C expression for element i.
func (g *generator) touch(s *slot, i index, accesses int, write bool) string {
	s.first = min(s.first, g.clock)
	s.last = max(s.last, g.clock)
	s.accesses += g.runs * float64(accesses)
	s.written = s.written || write
	at := slices.IndexFunc(g.uses, func(u use) bool { return u.slot == s && u.write == write })
	if at < 0 {
		at = len(g.uses)
		g.uses = append(g.uses, use{slot: s, write: write})
	}
	// A word is fetched once for each tile that wants it, however many threads do.
	tiles := 1
	if g.stage != nil && (s.tile || !slices.ContainsFunc(i.terms, func(t term) bool { return t.code == "tile" })) {
		tiles = g.stage.tiles
	}
	g.uses[at].words = max(g.uses[at].words, float64(min(accesses, s.words*tiles)))
	return g.memory.element(s, i)
}

// program returns the steps of a kernel, and the estimated time of one run: see [Kernel.Work].
func (g *generator) program(p *ir.Program) (steps []*step, work int64) {
	g.counters = map[*ir.Buffer]string{}
	g.runs = 1
	g.clock = 0
	g.names = 0
	g.work = 0
	g.longest = 0
	g.outlined = map[string]string{}
	body := loop("for (int left = times; left > 0; left--)", 1, g.steps(p.Steps))
	return []*step{g.copyResident(false), body, g.copyResident(true)}, max(g.work, 1)
}

// copyResident moves the buffers that have a place in shared memory there, or back.
func (g *generator) copyResident(back bool) *step {
	return g.step(func() {
		var table strings.Builder
		for _, s := range g.memory.slots {
			if s.buffer != nil && s.space == inShared && (s.written || !back) {
				g.uses = append(g.uses, use{slot: s, write: !back})
				fmt.Fprintf(&table, "{%d, %d, %d, %d},\n", g.layout.Offsets[s.buffer], s.offset, s.words, cmp.Or(s.period, s.words))
			}
		}
		if table.Len() > 0 {
			g.printf("{\nPOINTERS;\nstatic const Resident residents[] = {\n%s};", &table)
			g.printf("copy_residents<%t>(residents, state, shared, thread);\n}", back)
		}
	})
}

func (g *generator) steps(steps []ir.Step) []*step {
	var out []*step
	for _, s := range steps {
		if s.Block != nil {
			out = append(out, g.slice(g.block(s.Block)...)...)
		} else if s.Loop.Count > 0 {
			out = append(out, g.loop(s.Loop)...)
		}
	}
	return out
}

// loop keeps the counter in a register, and stores only its last value.
func (g *generator) loop(l *ir.Loop) []*step {
	name := g.fresh("counter")
	outside := g.runs
	head := fmt.Sprintf("for (int %[1]s = 0; %[1]s < %d; %[1]s++)", name, l.Count)
	if l.Reverse {
		head = fmt.Sprintf("for (int %[1]s = %d; %[1]s >= 0; %[1]s--)", name, l.Count-1)
	}
	g.counters[l.Counter] = name
	g.runs = outside * float64(l.Count)
	body := g.steps(l.Body)
	delete(g.counters, l.Counter)
	g.runs = outside
	store := g.step(func() {
		counter := g.touch(g.memory.buffer(l.Counter), index{}, 1, true)
		g.printf("if (this_thread() == 0) {\nPOINTERS;\n%s%s = %d;\n}", g.memory.declarations(g.uses), counter, l.At(l.Count-1))
	})
	return append([]*step{loop(head, l.Count, body)}, g.slice(store)...)
}

// block writes a function for each level. It leaves the last additions of all the
// sums of a level to its end, where they share one barrier.
func (g *generator) block(b *ir.Block) []*step {
	var functions, level []*step
	var sums []*sum
	for i, s := range b.Stages {
		g.stage = newStage(s, g.class, g.target.TensorCores)
		level = append(level, g.tiles()...)
		sums = append(sums, g.stage.sums...)
		g.stage = nil
		if i == len(b.Stages)-1 || b.Stages[i+1].Level != s.Level {
			level = append(level, g.step(func() { g.finish(sums) }))
			functions = append(functions, g.function(level))
			level, sums = nil, nil
		}
	}
	return functions
}

// tiles writes the current stage.
func (g *generator) tiles() []*step {
	s := g.stage
	out := []*step{g.step(g.declareSums)}
	first := g.clock + 1
	var passes []*step
	for _, g.pass = range s.passes {
		pass := g.step(g.writePass)
		if g.pass.kind == productPass {
			g.outline(pass)
		}
		passes = append(passes, pass)
	}
	g.pass = nil
	if s.tiles > 1 {
		l := loop(fmt.Sprintf("for (int tile = 0; tile < %d; tile++)", s.tiles), s.tiles, passes)
		l.code += "\nconst int thread = this_thread();"
		// Tiles touch different rows of whole values, but share the slots of a tile.
		l.trips = 1
		l.tiles = s.tiles
		l.ordered = slices.ContainsFunc(s.Nodes, scattersMany)
		for _, u := range l.uses {
			if u.slot.tile {
				l.ordered = true
			} else {
				u.slot.first = min(u.slot.first, first)
				u.slot.last = max(u.slot.last, g.clock)
			}
		}
		passes = []*step{l}
	}
	return append(append(out, passes...), g.step(g.releaseSums))
}
