package export

import (
	"github.com/shoal-rl/shoal/internal/onnx"
)

// A series is a float64 tensor with a row for each example, and a column for each of the latest bars.
// Two series are lined up at the latest bar, and what is made of them is as long as the shorter.
type series struct {
	model *onnx.Model
	name  string
	bars  int
}

func (s series) with(name string) series { return series{s.model, name, s.bars} }

// between keeps the columns from one up to another.
func (s series) between(from, to int) series {
	m := s.model
	return series{m, m.Op("Slice", s.name, m.Ints(from), m.Ints(to), m.Ints(1)), to - from}
}

func (s series) latest(bars int) series { return s.between(s.bars-bars, s.bars) }

// before has each bar's predecessor.
func (s series) before() series { return s.between(0, s.bars-1) }

func (s series) apply(op string) series { return s.with(s.model.Op(op, s.name)) }

func (s series) combine(op string, other series) series {
	bars := min(s.bars, other.bars)
	return series{s.model, s.model.Op(op, s.latest(bars).name, other.latest(bars).name), bars}
}

func (s series) plus(other series) series  { return s.combine("Add", other) }
func (s series) less(other series) series  { return s.combine("Sub", other) }
func (s series) times(other series) series { return s.combine("Mul", other) }

// by applies an operation with a number.
func (s series) by(op string, x float64) series {
	return s.with(s.model.Op(op, s.name, s.model.Doubles(x)))
}

// over divides, and gives 0 where the size is not above 0.
func (s series) over(size series) series { return s.combine("Div", size).where(size.by("Greater", 0)) }

// where is 0 wherever a condition fails.
func (s series) where(condition series) series {
	bars, m := min(s.bars, condition.bars), s.model
	return series{m, m.Op("Where", condition.latest(bars).name, s.latest(bars).name, m.Doubles(0)), bars}
}

// fromLatest takes each example's latest value off all its others.
func (s series) fromLatest() series { return s.with(s.model.Op("Sub", s.name, s.latest(1).name)) }

// sums has the sum over each full window.
func (s series) sums(window int) series {
	m := s.model
	axis := m.Reshape(m.Ints(1))
	upTo := s.with(m.Op("CumSum", s.name, axis))
	below := s.with(m.OpWith("CumSum", "exclusive", 1, s.name, axis))
	return upTo.less(below.between(0, s.bars-window+1))
}

// sizes has the root mean square over each full window.
func (s series) sizes(window int) series {
	return s.times(s).sums(window).by("Div", float64(window)).apply("Sqrt")
}

// weighed has the weighted sum over each of the latest few windows.
func (s series) weighed(weights []float64, windows int) series {
	m, bars := s.model, len(weights)+windows-1
	band := make([]float64, bars*windows)
	for window := range windows {
		for i, weight := range weights {
			band[(window+i)*windows+window] = weight
		}
	}
	return series{m, m.Op("MatMul", s.latest(bars).name, m.Reshape(m.Doubles(band...), bars, windows)), windows}
}
