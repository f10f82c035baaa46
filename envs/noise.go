package envs

import "github.com/shoal-rl/shoal/graph"

// Noise draws one fresh random number for each episode. Each draw within a
// Reset or a Step needs a name of its own.
type Noise interface {
	Normal(name string) graph.Expr
	Uniform(name string) graph.Expr
	// Exponential has a mean of 1.
	Exponential(name string) graph.Expr
	// StudentT has dof degrees of freedom, and a variance of dof/(dof − 2).
	StudentT(name string, dof graph.Operand) graph.Expr
	// Poisson draws a count, as a float. Means are cut off at largestMean, and a small one is quicker.
	Poisson(name string, mean graph.Operand, largestMean float64) graph.Expr
	// Wide returns the noise that draws a row of so many numbers for each episode.
	Wide(width int) Noise
	// Steps is no draw, but the number of steps taken so far over all episodes, as a
	// float scalar. By it an environment can change while an agent trains.
	Steps() graph.Expr
}

type noise struct {
	vector  *Vector
	block   *graph.Block
	purpose string
	width   int
}

func (n noise) Normal(name string) graph.Expr      { return n.draw(name).Normal(n.shape()...) }
func (n noise) Uniform(name string) graph.Expr     { return n.draw(name).Uniform(n.shape()...) }
func (n noise) Exponential(name string) graph.Expr { return n.draw(name).Exponential(n.shape()...) }

func (n noise) StudentT(name string, dof graph.Operand) graph.Expr {
	return n.draw(name).StudentT(dof, n.shape()...)
}

func (n noise) Poisson(name string, mean graph.Operand, largestMean float64) graph.Expr {
	return n.draw(name).Poisson(n.block.Zeros(n.shape()...).Add(mean), largestMean)
}

func (n noise) Wide(width int) Noise {
	n.width = width
	return n
}

func (n noise) Steps() graph.Expr { return n.vector.Clock(n.block).Float().Mul(n.vector.size) }

func (n noise) shape() []int { return shapeOf(n.vector.size, n.width) }

func (n noise) draw(name string) graph.Draw {
	draw := n.block.Random(n.vector.name+"/"+n.purpose+"/"+name, n.vector.Clock(n.block))
	if n.vector.use == SharedTraining {
		return draw.Shared()
	}
	return draw
}
