package study

import (
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/graph/ir"
	"github.com/shoal-rl/shoal/supervised"
)

// This file estimates how a study's time is shared, for those who watch it. No result depends on it.

// TimeShares estimates each agent's share of the time that a valid study takes, from the arithmetic in its training.
func (c *Config) TimeShares() []float64 {
	var learners []int
	for i, a := range c.Agents {
		if key, _ := lengthOf(a); key != "" {
			learners = append(learners, i)
		}
	}
	efforts := make([]float64, len(c.Agents))
	switch len(learners) {
	case 0:
		efforts = slices.Repeat([]float64{1}, len(c.Agents))
	case 1: // which spares building its training
		efforts[learners[0]] = 1
	default:
		for _, i := range learners {
			a := c.Agents[i]
			efforts[i] = c.At(0).effortOfSeed(i) * float64(c.pointsFor(a)) * floats.Sum(c.stageEfforts(a))
		}
	}
	floats.Scale(1/floats.Sum(efforts), efforts)
	return efforts
}

// effortOfSeed is that of one training of an agent, at one point of the grid.
func (c *Config) effortOfSeed(agent int) float64 {
	var training *algos.Training
	if a := c.Agents[agent]; a.Model != nil {
		training = supervised.NewFit(a.Model, c.Data).Training
	} else {
		training = a.Algorithm.Plan(a.View(c.Env)).Training
	}
	if training == nil {
		return 1
	}
	return 1 + float64(training.Iterations)*effortOf(training.Iterate.Steps)
}

// effortOf counts the elements that some steps compute. Products are cheaper, for each multiplication, than other operations.
func effortOf(steps []ir.Step) (effort float64) {
	const perOperation, perMultiplication = 16, 0.125
	for _, s := range steps {
		if s.Loop != nil {
			effort += float64(s.Loop.Count) * effortOf(s.Loop.Body)
			continue
		}
		for _, n := range s.Block.Nodes {
			if len(n.Args) > 0 {
				effort += perOperation + float64(n.Size)*(1+perMultiplication*float64(n.K))
			}
		}
	}
	return effort
}

// pointsFor counts the points of the grid at which an agent trains differently.
func (c *Config) pointsFor(a Agent) int {
	points := 1
	for _, axis := range c.Grid {
		if strings.HasPrefix(axis.Key, agentSection(a).path+".") || strings.HasPrefix(axis.Key, c.subject().path+".") {
			points *= len(axis.Values)
		}
	}
	return points
}

// stageEfforts counts an agent's full trainings in each round of the search, if there is one, and then in the study itself.
func (c *Config) stageEfforts(a Agent) []float64 {
	efforts := make([]float64, c.rounds())
	for number := range efforts {
		if ranges, _ := rangesOf(c.Search, a); ranges != nil {
			round := c.Search.Round(number, c.Search.Points)
			efforts[number] = float64(round.Points*round.Seeds) * round.Share
		}
	}
	return append(efforts, float64(c.Seeds))
}

// inStage turns the progress of one stage into that of the whole. The stages are a search's rounds, and then the study itself.
func (c *Config) inStage(stage int, progress Progress) Progress {
	if progress == nil || c.Search == nil {
		return progress
	}
	var efforts [][]float64
	for _, a := range c.Agents {
		efforts = append(efforts, c.stageEfforts(a))
	}
	return func(agent int, done float64) {
		own := efforts[agent]
		left := (1-done)*own[stage] + floats.Sum(own[stage+1:])
		progress(agent, 1-left/floats.Sum(own))
	}
}
