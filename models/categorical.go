package models

import (
	"slices"

	"github.com/shoal-rl/shoal/graph"
)

// illegalLogit has a probability of 0. It is finite, so that 0·log 0 is 0 and not NaN.
const illegalLogit = -1e30

// A Categorical is a choice of one among n actions. Its samples are integers of the shape [rows].
type Categorical struct {
	logits, logp graph.Expr
}

// NewCategorical is the softmax of logits of the shape [rows, n].
func NewCategorical(logits graph.Expr) Categorical { return Categorical{logits, logits.LogSoftmax()} }

// CategoricalOf is the distribution whose [Categorical.LogProbs] were stored.
func CategoricalOf(logProbs graph.Expr) Categorical { return Categorical{logProbs, logProbs} }

// Masked allows only the actions for which legal, of the shape [rows, n], is not 0.
func (c Categorical) Masked(legal graph.Expr) Categorical {
	return Categorical{legal.Select(c.logits, illegalLogit), legal.Select(c.logp, illegalLogit).LogSoftmax()}
}

// LogProbs is the logarithm of every action's probability, of the shape [rows, n].
func (c Categorical) LogProbs() graph.Expr { return c.logp }

// Sample implements [Distribution].
func (c Categorical) Sample(draw graph.Draw) graph.Expr { return draw.Categorical(c.logp.Exp()) }

// LogProb implements [Distribution]. The sample may have been stored as floats.
func (c Categorical) LogProb(sample graph.Expr) graph.Expr { return c.logp.Pick(sample.Int()) }

// Entropy implements [Distribution].
func (c Categorical) Entropy() graph.Expr { return c.logp.Exp().Mul(c.logp).Sum(-1).Neg() }

// Mode is the likeliest action, or the first of equals.
func (c Categorical) Mode() graph.Expr { return c.logits.Argmax() }

// KL implements [Distribution].
func (c Categorical) KL(other Distribution) graph.Expr {
	q := sameType(c.logp.Block(), c, other)
	return c.logp.Exp().Mul(c.logp.Sub(q.logp)).Sum(-1)
}

// Fisher implements [Distribution]. The matrix is diag(p) − ppᵀ.
func (c Categorical) Fisher(v graph.Expr) graph.Expr {
	p := c.logp.Exp()
	return p.Mul(v.Sub(p.Mul(v).Sum(-1).Unsqueeze()))
}

// A MultiCategorical is k independent choices. Its samples are integers of the shape [rows, k].
type MultiCategorical struct {
	sizes   []int
	choices []Categorical
}

// NewMultiCategorical takes the number of actions of each choice, and their logits side
// by side, of the shape [rows, sum of sizes].
func NewMultiCategorical(logits graph.Expr, sizes []int) MultiCategorical {
	m := MultiCategorical{sizes: slices.Clone(sizes)}
	for _, part := range m.split(logits) {
		m.choices = append(m.choices, NewCategorical(part))
	}
	return m
}

// split cuts the last axis into one part for each choice.
func (m MultiCategorical) split(x graph.Expr) []graph.Expr {
	total := 0
	for _, size := range m.sizes {
		total += size
	}
	if total != x.Dim(-1) {
		x.Block().Failf("choices of the sizes %v need %d columns, not %d", m.sizes, total, x.Dim(-1))
	}
	var parts []graph.Expr
	start := 0
	for _, size := range m.sizes {
		parts = append(parts, x.Slice(-1, start, start+size))
		start += size
	}
	return parts
}

// each lists a value of every choice.
func (m MultiCategorical) each(value func(i int, c Categorical) graph.Expr) []graph.Expr {
	values := make([]graph.Expr, len(m.choices))
	for i, c := range m.choices {
		values[i] = value(i, c)
	}
	return values
}

// sum adds up a value of every choice.
func (m MultiCategorical) sum(value func(i int, c Categorical) graph.Expr) graph.Expr {
	return graph.Stack(m.each(value)...).Sum(-1)
}

// Sample implements [Distribution]. One draw serves all the choices, which are padded
// to one size with actions of probability 0.
func (m MultiCategorical) Sample(draw graph.Draw) graph.Expr {
	widest := slices.Max(m.sizes)
	padded := m.each(func(i int, c Categorical) graph.Expr {
		p := c.logp.Exp()
		if m.sizes[i] == widest {
			return p
		}
		return graph.Concat(-1, p, p.Block().Zeros(p.Dim(0), widest-m.sizes[i]))
	})
	return draw.Categorical(graph.Concat(-1, padded...).Reshape(-1, len(m.sizes), widest))
}

// LogProb implements [Distribution]. The sample may have been stored as floats.
func (m MultiCategorical) LogProb(sample graph.Expr) graph.Expr {
	if sample.Dim(-1) != len(m.sizes) {
		sample.Block().Failf("a sample of %d choices cannot have the shape %v", len(m.sizes), sample.Shape())
	}
	return m.sum(func(i int, c Categorical) graph.Expr { return c.LogProb(sample.Column(i)) })
}

// Entropy implements [Distribution].
func (m MultiCategorical) Entropy() graph.Expr {
	return m.sum(func(_ int, c Categorical) graph.Expr { return c.Entropy() })
}

// Mode is the likeliest action of each choice.
func (m MultiCategorical) Mode() graph.Expr {
	return graph.Stack(m.each(func(_ int, c Categorical) graph.Expr { return c.Mode() })...)
}

// KL implements [Distribution].
func (m MultiCategorical) KL(other Distribution) graph.Expr {
	b := m.choices[0].logp.Block()
	q := sameType(b, m, other)
	if !slices.Equal(m.sizes, q.sizes) {
		b.Failf("choices of the sizes %v have no KL divergence from choices of the sizes %v", m.sizes, q.sizes)
	}
	return m.sum(func(i int, c Categorical) graph.Expr { return c.KL(q.choices[i]) })
}

// Fisher implements [Distribution]. The matrix has one block for each choice.
func (m MultiCategorical) Fisher(v graph.Expr) graph.Expr {
	parts := m.split(v)
	return graph.Concat(-1, m.each(func(i int, c Categorical) graph.Expr { return c.Fisher(parts[i]) })...)
}
