package kernel

import (
	"slices"
	"strings"
)

// A step is a pass, or a loop over steps.
type step struct {
	code  string // the pass, or the loop up to its opening brace
	uses  []use  // for a loop, those of its whole body
	flops float64

	body  []*step
	trips int // of a loop; the passes of a loop over tiles already count them all
	tiles int // of a loop over tiles
	// ordered says that one trip must end in every thread before the next begins.
	ordered bool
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
	code     strings.Builder
	depth    int
	barriers bool  // false when a seed has one thread
	pending  []use // since the last barrier
	tiles    int   // of the enclosing loop over tiles, or 0
	cost     Cost
}

// text writes lines, indented by the braces that end and begin them.
func (w *writer) text(code string) {
	for line := range strings.Lines(code) {
		line = strings.TrimSuffix(line, "\n")
		if strings.HasPrefix(line, "}") {
			w.depth--
		}
		w.code.WriteString(strings.Repeat("  ", w.depth) + line + "\n")
		if strings.HasSuffix(line, "{") {
			w.depth++
		}
	}
}

// steps writes steps that run the given number of times.
func (w *writer) steps(steps []*step, runs float64) {
	for _, s := range steps {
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

func (w *writer) pass(s *step, runs float64) {
	w.pending = append(w.pending, s.uses...)
	w.cost.FLOPs += runs * s.flops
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
