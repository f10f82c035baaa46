package kernel

import (
	"slices"
	"strings"
)

// A step is a pass, or a loop, branch or function around other steps.
type step struct {
	code  string // the pass, or the loop up to its opening brace
	uses  []use  // for a loop, those of its whole body
	flops float64
	// barriers counts those within a pass, for one tile.
	barriers int

	body  []*step
	trips int // of a loop; the passes of a loop over tiles already count them all
	tiles int // of a loop over tiles
	// ordered says that one trip must end in every thread before the next begins.
	ordered bool
	// call is set if the body is a function's, and is the statement that calls it.
	call string
	// definition is that of a function which the pass is the first to call.
	definition string
}

// A use is a pass's reading or writing of a slot.
type use struct {
	slot  *slot
	write bool
	words float64 // over all tiles
}

func races(earlier, later []use) bool {
	return slices.ContainsFunc(later, func(l use) bool {
		return slices.ContainsFunc(earlier, func(e use) bool { return (e.write || l.write) && e.slot.overlaps(l.slot) })
	})
}

// A writer lays out steps as C, with the barriers that they need.
type writer struct {
	code      *strings.Builder
	functions strings.Builder // that the code calls
	depth     int
	barriers  bool  // false when a seed has one thread
	pending   []use // since the last barrier
	tiles     int   // of the enclosing loop over tiles, or 0
	cost      Cost
}

// text writes lines, indented by the braces that end and begin them.
func (w *writer) text(code string) {
	for line := range strings.Lines(code) {
		line = strings.TrimSuffix(line, "\n")
		if strings.HasPrefix(line, "}") {
			w.depth--
		}
		w.code.WriteString(strings.Repeat("  ", w.depth) + line + "\n")
		if statement, _, _ := strings.Cut(line, " //"); strings.HasSuffix(statement, "{") {
			w.depth++
		}
	}
}

// steps writes steps that run the given number of times.
func (w *writer) steps(steps []*step, runs float64) {
	for _, s := range steps {
		if s.call != "" {
			w.function(s, runs)
			continue
		}
		// Asking for a whole loop keeps a barrier that only its first trip needs outside it.
		if races(w.pending, s.uses) {
			w.barrier(runs)
		}
		w.text(s.code)
		if s.trips == 0 {
			w.pass(s, runs)
			continue
		}
		w.tiles = s.tiles
		w.steps(s.body, runs*float64(s.trips))
		if s.ordered && len(w.pending) > 0 {
			w.barrier(runs * float64(s.trips))
		}
		w.tiles = 0
		w.text("}")
	}
}

// function writes a call, and apart from it the function that is called.
func (w *writer) function(s *step, runs float64) {
	w.text(s.call)
	w.define(func() {
		w.text(s.code)
		w.steps(s.body, runs)
		w.text("}\n")
	})
}

// define puts what write writes among the functions.
func (w *writer) define(write func()) {
	caller, depth := w.code, w.depth
	w.code = new(strings.Builder)
	w.depth = 0
	write()
	w.functions.WriteString(w.code.String())
	w.code, w.depth = caller, depth
}

func (w *writer) pass(s *step, runs float64) {
	w.define(func() { w.text(s.definition) })
	w.pending = append(w.pending, s.uses...)
	w.cost.FLOPs += runs * s.flops
	w.cost.Barriers += runs * float64(s.barriers*max(w.tiles, 1))
	for _, u := range s.uses {
		if u.slot.space != inShared {
			w.cost.Bytes += runs * 4 * u.words
		}
	}
}

func (w *writer) barrier(runs float64) {
	w.pending = nil
	if w.barriers {
		w.text("__syncthreads();")
		w.cost.Barriers += runs * float64(max(w.tiles, 1))
	}
}

// slotsOf lists the slots of some uses, each once.
func slotsOf(uses []use) (slots []*slot) {
	listed := map[*slot]bool{}
	for _, u := range uses {
		if !listed[u.slot] {
			listed[u.slot] = true
			slots = append(slots, u.slot)
		}
	}
	return slots
}
