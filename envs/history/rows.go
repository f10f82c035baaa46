package history

import (
	"sync"
	"weak"

	"github.com/shoal-rl/shoal/graph"
)

// rows lays the bars of a market's instruments end to end, so that each number is one table. Each
// instrument's rows start a window before its bars, since a window must not reach into another's.
type rows struct {
	spans []span
	total int

	mu sync.Mutex
	// tables are shared by the modules that use them, and go with the last.
	tables map[string]weak.Pointer[graph.Table]
}

// A span is the bars of one instrument, and the row of the first.
type span struct {
	Fold
	row, lead int // lead is the number of rows before it
}

func newRows(m *Market) *rows {
	r := &rows{tables: map[string]weak.Pointer[graph.Table]{}}
	for at, i := range m.Instruments {
		s := span{Fold: i.Within(m.Part), lead: m.Window}
		if at == 0 {
			s.lead = min(s.lead, s.Start) // an index before the table takes its first row
		}
		s.row = r.total + s.lead
		r.total = s.row + s.Len()
		r.spans = append(r.spans, s)
	}
	return r
}

// table has a value for each row. Prepare is called only if there is no table of that name.
func (r *rows) table(b *graph.Block, name string, prepare func() func(instrument, bar int) float64) graph.Expr {
	r.mu.Lock()
	defer r.mu.Unlock()
	table := r.tables[name].Value()
	if table == nil {
		value := prepare()
		values := make([]float32, 0, r.total)
		for at, s := range r.spans {
			for bar := s.Start - s.lead; bar < s.End; bar++ {
				values = append(values, float32(value(at, max(0, bar))))
			}
		}
		table = graph.NewTable(values)
		r.tables[name] = weak.Make(table)
	}
	return b.Table(table)
}

// bySpan is a constant with a number for each instrument.
func (r *rows) bySpan(b *graph.Block, value func(span) int) graph.Expr {
	values := make([]float32, len(r.spans))
	for at, s := range r.spans {
		values[at] = float32(value(s))
	}
	return b.Const(values, len(values))
}
