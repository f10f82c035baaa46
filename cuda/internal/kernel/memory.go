package kernel

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/graph/ir"
)

// A space is one of the arrays that a kernel addresses, by its name there.
type space string

const (
	inState     space = "state"
	inConstants space = "constants"
	inScratch   space = "scratch"
	inShared    space = "shared"
)

// A slot is the memory of a buffer, a constant or an intermediate value.
type slot struct {
	name   string
	typ    ir.Type
	words  int
	buffer *ir.Buffer // nil for any other slot
	tile   bool       // it holds only the rows of the current tile
	// period is the number of words after which a copy in shared memory skips a
	// vector, so that threads which read down a column use different banks.
	period int

	first, last int     // the passes between which it is in use
	accesses    float64 // in one run of the program
	written     bool

	space  space
	offset int
}

// extent is the number of words that the slot covers in a space.
func (s *slot) extent(in space) int {
	if in == inShared && s.period > 0 {
		return roundUp(s.words+s.words/s.period*vector, vector)
	}
	return roundUp(s.words, vector)
}

func (s *slot) overlaps(t *slot) bool {
	return s.space == t.space && s.offset < t.offset+t.extent(t.space) && t.offset < s.offset+s.extent(s.space)
}

// memory holds the slots of one program.
type memory struct {
	layout *Layout
	slots  []*slot
	of     map[any]*slot
	placed bool
}

func newMemory(l *Layout) *memory { return &memory{layout: l, of: map[any]*slot{}} }

// slot returns the slot that key names, which is a copy of fresh the first time.
func (m *memory) slot(key any, fresh slot) *slot {
	if m.of[key] == nil {
		fresh.name = fmt.Sprint(fresh.name, len(m.slots))
		fresh.first = math.MaxInt
		m.of[key] = &fresh
		m.slots = append(m.slots, &fresh)
	}
	return m.of[key]
}

func (m *memory) buffer(b *ir.Buffer) *slot {
	return m.slot(b, slot{name: "buffer", typ: b.Type, words: b.Size(), buffer: b, space: inState, offset: m.layout.Offsets[b]})
}

func (m *memory) constant(n *ir.Node) *slot {
	return m.slot(n, slot{name: "constant", typ: n.Type, words: n.Size, space: inConstants, offset: m.layout.places[n]})
}

// pad asks for a slot's period. The last request before placement holds for all.
func (m *memory) pad(s *slot, period int) {
	if !m.placed {
		s.period = period
	}
}

// element is the C expression for element i of the whole value.
func (m *memory) element(s *slot, i index) string {
	if s.tile {
		i = i.mod(s.words)
	}
	if s.space == inShared && s.period > 0 {
		i = i.plus(i.div(s.period).times(vector))
	}
	if s.space != inConstants {
		i = i.times(m.layout.Lanes)
	}
	return fmt.Sprintf("%s[%v]", s.name, i)
}

// place gives the busiest slots the shared memory, and the other intermediate
// values scratch memory. It returns the words used of each. A buffer in shared
// memory is copied there when the kernel starts, and back when it ends.
func (m *memory) place(sharedWords int) (shared, scratch int) {
	// A larger buffer is not worth those copies if a run touches only part of it.
	const small = 1024
	m.placed = true
	heat := func(s *slot) float64 {
		if s.tile {
			// Outside shared memory, weights that are only read would at least stay in the first cache.
			return 4 * s.accesses / float64(s.words)
		}
		return s.accesses / float64(s.words)
	}
	busiest := slices.Clone(m.slots)
	slices.SortStableFunc(busiest, func(s, t *slot) int { return cmp.Compare(heat(t), heat(s)) })

	placed := map[space][]*slot{}
	for _, s := range busiest {
		if s.space == inConstants || s.buffer != nil && s.words > small && heat(s) < 1 {
			continue
		}
		if s.buffer != nil {
			s.first, s.last = 0, math.MaxInt
		}
		if offset := lowestGap(s, inShared, placed[inShared]); offset+s.extent(inShared) <= sharedWords {
			s.space, s.offset = inShared, offset
			shared = max(shared, offset+s.extent(inShared))
		} else if s.buffer == nil {
			s.space = inScratch
			s.offset = lowestGap(s, inScratch, placed[inScratch])
			scratch = max(scratch, s.offset+s.extent(inScratch))
		}
		i, _ := slices.BinarySearchFunc(placed[s.space], s, func(s, t *slot) int { return cmp.Compare(s.offset, t.offset) })
		placed[s.space] = slices.Insert(placed[s.space], i, s)
	}
	return shared, scratch
}

// lowestGap is the first offset at which s meets no slot that is in use at the
// same time. The others are in order of offset.
func lowestGap(s *slot, in space, others []*slot) int {
	offset := 0
	for _, t := range others {
		if t.first <= s.last && s.first <= t.last && t.offset < offset+s.extent(in) {
			offset = max(offset, t.offset+t.extent(in))
		}
	}
	return offset
}

// pointer is the C expression for the address of a word in a space.
func (m *memory) pointer(t ir.Type, in space, offset any) string {
	if in == inConstants {
		return fmt.Sprintf("(const %v *)(%s + %v)", t, in, offset)
	}
	return fmt.Sprintf("(%v *)(%s + %v * LANES)", t, in, offset)
}

// declarations gives the name of each slot that is used its address.
func (m *memory) declarations(uses []use) string {
	var code strings.Builder
	for _, s := range slotsOf(uses) {
		fmt.Fprintf(&code, "const auto %s = %s;", s.name, m.pointer(s.typ, s.space, s.offset))
		if s.buffer != nil {
			fmt.Fprintf(&code, " // %+q", s.buffer.Name)
		}
		code.WriteByte('\n')
	}
	return code.String()
}
