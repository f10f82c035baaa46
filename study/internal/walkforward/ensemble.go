package walkforward

import (
	"bytes"
	"slices"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/study/evaluation"
	"github.com/shoal-rl/shoal/study/internal/training"
)

// An ensemble is the seeds of one training, with their responses on one market.
type ensemble struct {
	market    *history.Market
	asked     *evaluation.Questionnaire // a path for each instrument
	starts    []int                     // the instrument's bar at which each path starts
	trainBars int
	seen      []history.Fold // the bars that they trained on
	unseen    []history.Fold // in time order

	inSample  []tally  // by seed
	first     int      // the first step at which any path has an unseen bar
	responses [][]byte // by seed, from that step on; nil for a seed that failed

	// Seeds that respond as the first one added, as those of a baseline do, share its responses and its tally.
	model     []byte
	modelSeed int
}

// newEnsemble starts with every seed failed, until its responses are added.
func newEnsemble(m *history.Market, seeds, trainBars int, seen, unseen []history.Fold) *ensemble {
	env, steps := m.EveryBar()
	e := &ensemble{
		market: m, asked: evaluation.NewQuestionnaire(env, envs.Position, len(m.Instruments), steps),
		trainBars: trainBars, seen: seen, unseen: unseen,
		inSample: make([]tally, seeds), first: steps, responses: make([][]byte, seeds),
	}
	for _, i := range m.Instruments {
		start := i.Within(m.Part).Start
		e.starts = append(e.starts, start)
		if len(unseen) > 0 {
			e.first = min(e.first, i.Within(unseen[0]).Start-start)
		}
	}
	return e
}

// trial is the one trial of a job on a history. It hands over each seed's responses at every bar.
func (e *ensemble) trial(key, label string, take func(seed int, responses []byte)) []*training.Trial {
	return []*training.Trial{{Key: key, Path: label, Env: e.asked.Env, Steps: e.asked.Steps * e.asked.Paths, Asked: e.asked, Follow: take}}
}

// add takes a seed's responses at every bar of the market.
func (e *ensemble) add(seed int, responses []byte) {
	if e.model != nil && bytes.Equal(responses, e.model) {
		e.inSample[seed], e.responses[seed] = e.inSample[e.modelSeed], e.responses[e.modelSeed]
		return
	}
	for _, part := range e.seen {
		stage := history.Stage{Fold: part, Market: e.market, Strategy: e.following(responses, 0)}
		e.inSample[seed].pool(tallyOf(stage))
	}
	e.responses[seed] = slices.Clone(responses[e.first*e.asked.StepBytes():])
	if e.model == nil {
		e.model, e.modelSeed = responses, seed
	}
}

// alike reports whether two seeds share their responses.
func (e *ensemble) alike(seed, other int) bool {
	ours, theirs := e.responses[seed], e.responses[other]
	return len(ours) > 0 && len(theirs) > 0 && &ours[0] == &theirs[0]
}

// vote stands for the vote of all seeds, where one seed may be asked for.
const vote = -1

// strategy trades as a seed that did not fail, or as the vote. Each seed answers as if the vote's last order had been its own.
func (e *ensemble) strategy(seed int) history.Strategy {
	if seed != vote {
		return e.following(e.responses[seed], e.first)
	}
	counts := make([]int, e.asked.Actions)
	return func(instrument, bar int, last float64) float64 {
		return e.market.Position(e.majority(e.poll(counts, instrument, bar, last)), len(counts))
	}
}

// poll counts the seeds that would take each action.
func (e *ensemble) poll(counts []int, instrument, bar int, last float64) []int {
	clear(counts)
	step, level := bar-e.starts[instrument]-e.first, e.market.Level(last)
	for _, responses := range e.responses {
		if responses != nil {
			counts[e.asked.Answer(responses, step, instrument, level)]++
		}
	}
	return counts
}

// majority is the action of the largest position, on either side, that more than half of the seeds would at least take.
func (e *ensemble) majority(counts []int) int {
	voters := 0
	for _, count := range counts {
		voters += count
	}
	flat := -e.market.Lowest() * (len(counts) - 1) / 2
	for action, atLeast := len(counts)-1, 0; action > flat; action-- {
		atLeast += counts[action]
		if 2*atLeast > voters {
			return action
		}
	}
	for action, atLeast := 0, 0; action < flat; action++ {
		atLeast += counts[action]
		if 2*atLeast > voters {
			return action
		}
	}
	return flat
}

// following trades by responses that start at a step.
func (e *ensemble) following(responses []byte, first int) history.Strategy {
	return func(instrument, bar int, last float64) float64 {
		action := e.asked.Answer(responses, bar-e.starts[instrument]-first, instrument, e.market.Level(last))
		return e.market.Position(action, e.asked.Actions)
	}
}
