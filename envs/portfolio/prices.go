package portfolio

import (
	"math"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
)

// Prices change by Signal·z plus noise with the covariance Σ, which has unit variances and one
// correlation. Each asset's signal z is an independent AR(1) of unit variance.
type Prices struct {
	Assets      int     `key:"assets" default:"5" range:"[1, 100]" help:"Number of assets."`
	Signal      float64 `key:"signal" default:"0.1" range:"[0, 100]" help:"Expected change in an asset's price for each unit of its signal. The noise has a deviation of 1."`
	Fast        float64 `key:"fast" default:"0.5" range:"[0, 0.999]" help:"Share of the first asset's signal that is left after a step."`
	Slow        float64 `key:"slow" default:"0.98" range:"[0, 0.999]" help:"The same for the last asset. Those between are spaced evenly."`
	Correlation float64 `key:"correlation" default:"0.3" range:"(-1, 0.999]" help:"Correlation of any two assets' noise; above −1/(assets − 1)."`
}

// persistence is the share of an asset's signal that is left after a step.
func (p Prices) persistence(asset int) float64 {
	return p.Fast + (p.Slow-p.Fast)*float64(asset)/float64(max(1, p.Assets-1))
}

// persistences is the row of all assets' persistence.
func (p Prices) persistences(b *graph.Block) graph.Expr {
	spacing := graph.Input("spacing", p.persistence(1)-p.Fast)
	return b.Iota(p.Assets).Float().Mul(spacing).Add(graph.Input("fast", p.Fast))
}

func (p Prices) nextSignals(z graph.Expr, noise envs.Noise) graph.Expr {
	kept := p.persistences(z.Block())
	shocks := noise.Wide(p.Assets).Normal("signals")
	return z.Mul(kept).Add(shocks.Mul(kept.Square().Neg().Add(1).Sqrt()))
}

// Σ has just two eigenvalues: marketVariance for equal holdings of all assets,
// and spreadVariance for holdings that sum to 0. So no power of it needs a matrix.
func (p Prices) marketVariance() float64 { return 1 + float64(p.Assets-1)*p.Correlation }
func (p Prices) spreadVariance() float64 { return 1 - p.Correlation }

// covariance is the entry i, j of Σ to a power.
func (p Prices) covariance(power float64, i, j int) float64 {
	spread := math.Pow(p.spreadVariance(), power)
	shared := (math.Pow(p.marketVariance(), power) - spread) / float64(p.Assets)
	if i == j {
		return spread + shared
	}
	return shared
}

// timesCovariance multiplies each row by Σ to a power.
func (p Prices) timesCovariance(power float64, x graph.Expr) graph.Expr {
	mean := x.Mean(-1).Unsqueeze()
	spread := x.Sub(mean).Mul(graph.Input("spread variance", math.Pow(p.spreadVariance(), power)))
	return spread.Add(mean.Mul(graph.Input("market variance", math.Pow(p.marketVariance(), power))))
}

// variance is xᵀΣx for each row.
func (p Prices) variance(x graph.Expr) graph.Expr { return x.Mul(p.timesCovariance(1, x)).Sum(-1) }

func (p Prices) priceNoise(noise envs.Noise) graph.Expr {
	return p.timesCovariance(0.5, noise.Wide(p.Assets).Normal("prices"))
}
