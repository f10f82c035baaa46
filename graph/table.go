package graph

import "github.com/shoal-rl/shoal/graph/ir"

// A Table is a long constant vector. Blocks and modules that use it share one copy.
type Table struct {
	words  []uint32
	digest string
}

// NewTable copies the values.
func NewTable(values []float32) *Table {
	words := Words(values)
	return &Table{words, ir.Digest(words)}
}

// Table is [Block.Const] for a [Table], which then lives as long as the module.
func (b *Block) Table(t *Table) Expr {
	return b.leaf(t.digest, ir.Float, []int{len(t.words)}, leaf{op: ir.Const, data: t.words, table: t})
}
