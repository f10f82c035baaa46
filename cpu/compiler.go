package cpu

import (
	"math"
	"slices"

	"github.com/shoal-rl/shoal/cpu/internal/kernel"
	"github.com/shoal-rl/shoal/graph/ir"
)

// A compiler turns programs into kernel calls on one session's memory.
type compiler struct {
	*session
	kernels *kernel.Set
	oneRow  bool
	// scratch serves values that live within a tile, and persistent those that outlive one.
	scratch, persistent pool
	vectors             map[uint32]kernel.Operand
	steps               []step

	// These are for the block being compiled.
	homes   map[*ir.Node]kernel.Operand
	written map[*ir.Buffer]bool
	kept    lease
}

func newCompiler(s *session) *compiler {
	return &compiler{
		session: s, kernels: s.machine.kernels, oneRow: s.machine.module.OneRow,
		scratch: pool{}, persistent: pool{}, vectors: map[uint32]kernel.Operand{},
	}
}

func (c *compiler) compile(steps []ir.Step) []step {
	outer := c.steps
	c.steps = nil
	for _, s := range steps {
		if s.Block != nil {
			c.compileBlock(s.Block)
			continue
		}
		body := c.compile(s.Loop.Body)
		c.steps = append(c.steps, step{loop: s.Loop, counter: c.buffers[s.Loop.Counter.Index][:c.width], body: body})
	}
	compiled := c.steps
	for i := range compiled {
		compiled[i].calls = c.kernels.Fuse(compiled[i].calls)
	}
	c.steps = outer
	return compiled
}

// add appends calls that run for each of some tiles.
func (c *compiler) add(calls []kernel.Call, tiles int) {
	if last := len(c.steps) - 1; tiles == 1 && last >= 0 && c.steps[last].tiles == 1 {
		c.steps[last].calls = append(c.steps[last].calls, calls...)
	} else if len(calls) > 0 {
		c.steps = append(c.steps, step{calls: calls, tiles: tiles})
	}
}

func (c *compiler) compileBlock(b *ir.Block) {
	c.homes = map[*ir.Node]kernel.Operand{}
	c.written = map[*ir.Buffer]bool{}
	for _, n := range b.Nodes {
		if n.IsWrite() {
			c.written[n.Buffer] = true
		}
	}
	for _, s := range b.Stages {
		c.compileStage(s)
	}
	c.kept.release()
}

// home is where a whole value is stored: in row-major order or, in a one-row
// module, as a tile of seeds.
func (c *compiler) home(n *ir.Node) kernel.Operand {
	home, ok := c.homes[n]
	switch {
	case ok:
		return home
	case n.Op == ir.Load:
		home = kernel.At(c.buffers[n.Buffer.Index])
	case n.Op == ir.Seed:
		home = kernel.At(c.numbers)
	case n.IsLeaf():
		home = constant(n, c.width)
	default:
		home = c.kept.take(c.persistent, n.Size)
	}
	c.homes[n] = home
	return home
}

// constant lays out a Const or an Iota, with each element repeated width times.
func constant(n *ir.Node, width int) kernel.Operand {
	words := kernel.Aligned(n.Size * width)
	for i := range n.Size * width {
		words[i] = uint32(i / width)
		if n.Op == ir.Const {
			words[i] = n.Data[i/width]
		}
	}
	return kernel.At(words)
}

// vector is one word in every lane of every feature.
func (c *compiler) vector(word uint32) kernel.Operand {
	if _, ok := c.vectors[word]; !ok {
		v := constant(&ir.Node{Op: ir.Const, Size: 1, Data: []uint32{word}}, kernel.Block)
		v.Wrap = kernel.Block - 1
		c.vectors[word] = v
	}
	return c.vectors[word]
}

// A stage is the state of compiling an ir.Stage.
type stage struct {
	*compiler
	*ir.Stage
	// before and after are the calls that run once, around the tiles.
	before, after []kernel.Call
	held          lease
	splats        map[*ir.Node]kernel.Operand
	sums          map[*ir.Node]*rowSum
	// inPlace has the nodes that are computed straight into the buffer that stores them.
	inPlace map[*ir.Node]*ir.Buffer
	places  map[*ir.Node]place
}

func (c *compiler) compileStage(from *ir.Stage) {
	s := &stage{compiler: c, Stage: from, splats: map[*ir.Node]kernel.Operand{}, sums: map[*ir.Node]*rowSum{}}
	s.findInPlace()
	s.findPlaces()
	passes := s.passes()
	for _, p := range passes {
		p.compile()
	}
	c.add(s.before, 1)
	for _, p := range passes {
		c.add(p.calls, p.tiles)
	}
	c.add(s.after, 1)
	s.held.release()
}

// features is the number of elements that a value has in each row.
func (s *stage) features(n *ir.Node) int { return n.Size / s.Rows }

// singleRow reports whether the stage has one row of one seed, and so nothing else for its lanes.
func (s *stage) singleRow() bool { return s.Rows == 1 && !s.oneRow }

// tiled reports whether a value's home is laid out as its tiles are.
func (s *stage) tiled(n *ir.Node) bool { return s.oneRow || n.Size == s.Rows }

// atHome reports whether a node is computed straight into its home.
func (s *stage) atHome(n *ir.Node) bool { return s.inPlace[n] != nil || n.Kept && s.tiled(n) }

// findInPlace finds the maps that may overwrite their buffer at once, because
// nothing after them reads it.
func (s *stage) findInPlace() {
	s.inPlace = map[*ir.Node]*ir.Buffer{}
	for _, w := range s.Nodes {
		value := w.Args[0]
		if w.Op != ir.Store || value.Op != ir.Map || value.Stage != s.Stage || !s.tiled(value) || s.inPlace[value] != nil {
			continue
		}
		later := s.Nodes[slices.Index(s.Nodes, value)+1:]
		if !slices.ContainsFunc(later, func(n *ir.Node) bool {
			return slices.ContainsFunc(n.Args, func(arg *ir.Node) bool { return arg.Buffer == w.Buffer })
		}) {
			s.inPlace[value] = w.Buffer
			s.homes[value] = kernel.At(s.buffers[w.Buffer.Index])
		}
	}
}

// The size of a tile, in words of its widest value.
const (
	// narrowTile leaves room in the first cache for the handful of values that are live.
	narrowTile = 1 << 11
	// wideTile is exceeded only at a single vector of lanes.
	wideTile = 1 << 14
	// productLanes is as many lanes as the widest product takes at once.
	productLanes = 64
	mostLanes    = 512
)

// widest is the most features that a value of the stage has.
func (s *stage) widest() int {
	widest := 1
	for _, n := range s.Nodes {
		if !n.SumsRows() {
			widest = max(widest, s.features(n))
		}
		if n.RowWise(0) {
			widest = max(widest, s.features(n.Args[0]))
		}
	}
	return widest
}

// longestMap bounds the words that a map of the stage covers.
func (s *stage) longestMap() int {
	if s.Rows <= kernel.Lanes && s.widest() == 1 {
		return s.Rows
	}
	return math.MaxInt
}

// passes covers the rows with whole tiles and then ever smaller ones, so that
// less than a vector is padding.
func (s *stage) passes() []*pass {
	if s.oneRow {
		return []*pass{{stage: s, lanes: s.width, used: s.width, tiles: 1}}
	}
	widest := s.widest()
	lanes := lanesWithin(narrowTile/widest, lanesWithin(wideTile/widest, kernel.Lanes, productLanes), mostLanes)

	var passes []*pass
	for first := 0; first < s.Rows; {
		left := s.Rows - first
		lanes = lanesWithin(roundUp(left, kernel.Lanes), kernel.Lanes, lanes)
		p := &pass{stage: s, first: first, lanes: lanes, used: min(lanes, left), tiles: max(left/lanes, 1)}
		passes = append(passes, p)
		first += p.tiles * lanes
	}
	return passes
}
