package kernel

import "slices"

// A span is the addresses that a call uses of an operand, in the first tile. That stands for all
// tiles, since a stage that writes some memory reads only the same rows of it.
type span struct{ start, end uintptr }

func (s span) overlaps(other span) bool { return s.start < other.end && other.start < s.end }

func (o Operand) span(words int32) span {
	if o.Wrap >= 0 {
		words = min(words, o.Wrap+1)
	}
	return span{uintptr(o.Ptr), uintptr(o.Ptr) + 4*uintptr(words)}
}

// spans lists those of a call that a step can run, that of Dst first.
func (c *Call) spans() []span {
	vectors := (c.N + Lanes - 1) / Lanes * Lanes
	switch c.op {
	case moveOp:
		return []span{c.Dst.span(1), c.A.span(1)}
	case broadcastOp:
		return []span{c.Dst.span(vectors), c.A.span(1)}
	case loadEntryOp:
		return []span{c.Dst.span(c.N), c.A.span(c.K * c.N), c.D.span(1)}
	case storeEntryOp:
		return []span{c.Dst.span(c.K * c.N), c.A.span(c.N), c.D.span(1)}
	case rowProductOp:
		return []span{c.Dst.span(c.N), c.A.span(c.K), c.B.span(c.K * c.BK), c.C.span(c.N)}
	}
	operands := c.operands()
	spans := make([]span, len(operands))
	for i, o := range operands {
		spans[i] = o.span(vectors)
	}
	return spans
}

// mostOrdered is how many calls are put in order at a time, which takes the square of that.
const mostOrdered = 192

// reorder brings short calls of one kind together, wherever that leaves their effect as it is.
// A step that is followed by its like takes a branch, which is several times quicker than a jump to another.
func (s *Set) reorder(calls []Call) []Call {
	ordered := make([]Call, 0, len(calls))
	for len(calls) > 0 {
		n := 0
		for n < min(len(calls), mostOrdered) && calls[n].op != other && calls[n].N <= Block {
			n++
		}
		if n < 2 {
			ordered = append(ordered, calls[0])
			calls = calls[1:]
			continue
		}
		ordered = s.appendByKind(ordered, calls[:n])
		calls = calls[n:]
	}
	return ordered
}

// A task is a call with its place among others.
type task struct {
	*Call
	later   []*task // which must wait for it
	waiting int     // for so many
	depth   int     // the longest run of tasks that wait for it in turn
}

func tasksOf(calls []Call) []*task {
	tasks, spans := make([]*task, len(calls)), make([][]span, len(calls))
	for i := range slices.Backward(calls) {
		t := &task{Call: &calls[i]}
		tasks[i], spans[i] = t, t.spans()
		for j := i + 1; j < len(calls); j++ {
			if slices.ContainsFunc(spans[j], spans[i][0].overlaps) || slices.ContainsFunc(spans[i], spans[j][0].overlaps) {
				t.later = append(t.later, tasks[j])
				t.depth = max(t.depth, tasks[j].depth+1)
				tasks[j].waiting++
			}
		}
	}
	return tasks
}

// alike reports whether two calls have the same step, or both have none and so interrupt a list of steps.
func (s *Set) alike(a, b *Call) bool {
	return a.op == b.op && (a.formula == b.formula || !s.hasStep(a) && !s.hasStep(b))
}

// appendByKind goes on with one kind of call for as long as one is ready. It then takes the
// deepest, so that those which can wait gather more of their kind.
func (s *Set) appendByKind(ordered, calls []Call) []Call {
	last := &Call{}
	for tasks := tasksOf(calls); len(tasks) > 0; {
		best := 0 // the earliest is always ready
		for i, t := range tasks {
			if t.waiting == 0 && s.alike(t.Call, last) {
				best = i
				break
			}
			if t.waiting == 0 && t.depth > tasks[best].depth {
				best = i
			}
		}
		for _, t := range tasks[best].later {
			t.waiting--
		}
		last = tasks[best].Call
		ordered = append(ordered, *last)
		tasks = slices.Delete(tasks, best, best+1)
	}
	return ordered
}
