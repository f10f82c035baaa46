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
	if b.Features < 1 || b.Features > MaxFeatures {
		return envs.Spec{}, fmt.Errorf("id: an observation of %s has %d numbers; allowed: from 1 to %d", e.ID, b.Features, MaxFeatures)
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
	spec := envs.Spec{Actions: b.Actions, Terminates: true, Limit: cmp.Or(b.Limit, max(leastLimit, 2*s.longest))}
	for i, values := range s.features {
		f := envs.Feature{Name: fmt.Sprint("x", i), Scale: 1}
		// A flag that is seldom raised would become huge.
		if e.Standardise && slices.ContainsFunc(values, func(x float64) bool { return x != 0 && x != 1 }) {
			mean, deviation := stat.PopMeanStdDev(values, nil)
			f.Centre = mean
			f.Scale = cmp.Or(deviation, 1)
		}
		spec.Features = append(spec.Features, f)
	}
	if e.Standardise {
		spec.RewardScale = floats.Norm(s.rewards, 2) / math.Sqrt(float64(len(s.rewards)))
	}
	return spec, nil
}

func play(b *batch) (sample, error) {
	s := sample{features: make([][]float64, b.Features)}
	random := rand.New(rand.NewPCG(0, 0))
	if _, err := b.Reset([]uint64{random.Uint64()}); err != nil {
		return s, err
	}
	for step, age := 0, 1; step < sampleSteps || b.Limit == 0 && s.longest == 0 && step < longestWait; step, age = step+1, age+1 {
		results, err := b.Step([]envs.Move{{Action: random.IntN(b.Actions), Seed: random.Uint64()}})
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
