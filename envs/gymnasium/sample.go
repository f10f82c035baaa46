package gymnasium

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/shoal-rl/shoal/envs"
)

// MaxFeatures is the most numbers in an observation. Each is a column of its own in
// every program, so pictures are out of reach.
const MaxFeatures = 512

// maxLevel is the largest size of a discrete observation, all of whose values float32 must tell apart.
const maxLevel = 1 << 24

const (
	sampleSteps = 2000  // of random play
	longestWait = 20000 // steps, for the first ending of an environment with no time limit
	leastLimit  = 1000  // that such an environment is given
	setEpisode  = "the environment has no time limit, so give it one, as in episode: 1000"
)

// A sample is some random play, which is the same in every study.
type sample struct {
	features [][]float64
	rewards  []float64
	longest  int // of the episodes that ended
}

// measure finds what Gymnasium does not declare: the typical sizes of an environment's
// numbers, which its bounds seldom tell, and the length of its episodes if it has no limit.
func (e *Env) measure(b *batch) (envs.Spec, error) {
	if n := len(b.Features); n < 1 || n > MaxFeatures {
		return envs.Spec{}, fmt.Errorf("id: an observation of %s has %d numbers; allowed: from 1 to %d", e.ID, n, MaxFeatures)
	}
	if slices.ContainsFunc(b.Features, func(f envs.Feature) bool { return max(-f.Lowest, f.Lowest+f.Levels) > maxLevel }) {
		return envs.Spec{}, fmt.Errorf("id: a discrete observation of %s has too many values; allowed: those within ±%d", e.ID, maxLevel)
	}
	s, err := play(b)
	if err != nil {
		return envs.Spec{}, err
	}
	if b.Limit == 0 && s.longest == 0 {
		return envs.Spec{}, fmt.Errorf("episode: none ended in %d random steps; %s", longestWait, setEpisode)
	}
	if sum := floats.Sum(slices.Concat(s.features...)) + floats.Sum(s.rewards); math.IsNaN(sum - sum) {
		return envs.Spec{}, fmt.Errorf("id: in random play, %s gave an observation or a reward that is not finite; %s",
			e.ID, envs.FiniteRemedy)
	}
	spec := b.spec()
	spec.Limit = cmp.Or(b.Limit, max(leastLimit, 2*s.longest))
	for i, values := range s.features {
		f := &spec.Features[i]
		f.Name = fmt.Sprint("x", i)
		f.Scale = 1
		f.Unordered = f.Levels > 0
		// A flag that is seldom raised would become huge.
		isFlag := !slices.ContainsFunc(values, func(x float64) bool { return x != 0 && x != 1 })
		if e.Standardise && f.Levels == 0 && !isFlag {
			mean, deviation := stat.PopMeanStdDev(values, nil)
			f.Centre = mean
			f.Scale = cmp.Or(deviation, 1)
		}
	}
	if e.Standardise {
		spec.RewardScale = floats.Norm(s.rewards, 2) / math.Sqrt(float64(len(s.rewards)))
	}
	return spec, nil
}

func play(b *batch) (sample, error) {
	s := sample{features: make([][]float64, len(b.Features))}
	spec := b.spec()
	random := rand.New(rand.NewPCG(0, 0))
	if _, err := b.Reset([]uint64{random.Uint64()}); err != nil {
		return s, err
	}
	for step, age := 0, 1; step < sampleSteps || b.Limit == 0 && s.longest == 0 && step < longestWait; step, age = step+1, age+1 {
		results, err := b.Step([]envs.Move{{Row: spec.RandomRow(random), Seed: random.Uint64()}})
		if err != nil {
			return s, err
		}
		r := results[0]
		for i, x := range r.Seen {
			s.features[i] = append(s.features[i], float64(x))
		}
		s.rewards = append(s.rewards, r.Reward)
		if r.Terminated || r.Truncated {
			s.longest = max(s.longest, age)
			age = 0
		}
	}
	return s, nil
}
