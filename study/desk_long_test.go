//go:build long

package study_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/shoal-rl/shoal/study/results"
)

// trending has a drift in its log returns: an AR(1) with persistence 0.97 and deviation 0.005, under noise of 0.02.
func trending(file uint64, bars int) []float64 {
	random := rand.New(rand.NewPCG(file, 15))
	price := []float64{100}
	drift := 0.005 * random.NormFloat64()
	for len(price) < bars {
		drift = 0.97*drift + 0.005*math.Sqrt(1-0.97*0.97)*random.NormFloat64()
		price = append(price, price[len(price)-1]*math.Exp(drift+0.02*random.NormFloat64()))
	}
	return price
}

func sharpeOf(returns []float64) float64 {
	mean, deviation := stat.MeanStdDev(returns, nil)
	return mean / max(deviation, 1e-300) * math.Sqrt(year)
}

// averageRule is the Sharpe ratio of the sign of a 30-bar exponential average of returns, with the default delay, costs and first fold.
func averageRule(price []float64) float64 {
	var returns []float64
	signs := make([]float64, len(price))
	average := 0.0
	for bar := 1; bar < len(price); bar++ {
		average += 2.0 / 31 * (math.Log(price[bar]/price[bar-1]) - average)
		signs[bar] = math.Copysign(1, average)
		if bar >= 125+2 {
			returns = append(returns, signs[bar-2]*(price[bar]/price[bar-1]-1)-5e-4*math.Abs(signs[bar-2]-signs[bar-3]))
		}
	}
	return sharpeOf(returns)
}

const defaultPPO = "seeds: 1\ndrawn_seeds: 0\nenv: {kind: prices, file: %s, bars_per_year: 252}\nagents: [{kind: ppo}]"

func TestDefaultPPOLearnsAPlantedTrend(t *testing.T) {
	t.Parallel()
	var ppo, inSample, rule float64
	for file := range uint64(10) {
		price := trending(file, 4000)
		r := run(t, onFiles(t, fmt.Sprintf(defaultPPO, "a.csv"), map[string][]float64{"a.csv": price}), 2)
		ppo += r.ScoresOf("ppo", 0, results.WalkForward).Values["sharpe"][0] / 10
		inSample += r.ScoresOf("ppo", 0, results.InSample).Values["sharpe"][0] / 10
		rule += averageRule(price) / 10
	}
	t.Logf("ppo has a Sharpe ratio of %.2f (%.2f in sample), which is %.0f%% of the average's %.2f", ppo, inSample, 100*ppo/rule, rule)
	if ppo < 0.6*rule {
		t.Error("want at least 60%")
	}
}

// Both ways are scored by the mean of the assets' own Sharpe ratios, so that pooling gains nothing from spreading risk.
func TestPoolingShortFilesBeatsTrainingOnEach(t *testing.T) {
	t.Parallel()
	const assets = 20
	meanSharpe := func(r *results.Run) (mean float64) {
		returns := map[string][]float64{}
		for bar := range r.Ledger.Bars {
			if bar.Agent == "ppo" {
				returns[bar.Asset] = append(returns[bar.Asset], bar.PnL)
			}
		}
		for _, own := range returns {
			mean += sharpeOf(own) / float64(len(returns))
		}
		return mean
	}
	files := map[string][]float64{}
	alone := 0.0
	for asset := range uint64(assets) {
		price := trending(100+asset, 500)
		files[fmt.Sprint("A", asset, ".csv")] = price
		alone += meanSharpe(run(t, onFiles(t, fmt.Sprintf(defaultPPO, "a.csv"), map[string][]float64{"a.csv": price}), 2)) / assets
	}
	pooled := meanSharpe(run(t, onFiles(t, fmt.Sprintf(defaultPPO, "."), files), 2))
	t.Logf("an asset's Sharpe ratio is %.2f pooled, and %.2f alone", pooled, alone)
	if pooled <= alone {
		t.Error("want more from pooling")
	}
}
