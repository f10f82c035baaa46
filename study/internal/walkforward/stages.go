package walkforward

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/study/internal/protocol"
	"github.com/shoal-rl/shoal/study/results"
)

// This file tells searches and starts from other runs what each training may know.

// Trainings implements [protocol.Staged]. There is one for each fold, and one for the final policy.
func (Protocol) Trainings(p protocol.Point) (all []protocol.Training) {
	prices := pricesOf(p)
	times := prices.Panel().Times
	// A bar may be stamped with its start, as a date is. It is taken to last for the shortest gap between two.
	length := int64(math.MaxInt64)
	for bar := 1; bar < len(times); bar++ {
		length = min(length, times[bar]-times[bar-1])
	}
	at := func(nanoseconds int64) time.Time { return time.Unix(0, nanoseconds).UTC() }
	for i, fold := range prices.Walk() {
		all = append(all, protocol.Training{Label: foldLabel(i), Until: at(times[fold.Start-1] + length), Tested: at(times[fold.Start])})
	}
	end := at(times[len(times)-1] + length)
	return append(all, protocol.Training{Label: allData, Until: end, Tested: end})
}

func foldLabel(fold int) string { return fmt.Sprint("fold ", fold+1) }

// Chosen implements [protocol.Staged].
func (Protocol) Chosen(run *results.Run, agent string, market int, label string) int {
	record := &run.Record
	for i, fold := range run.Summary.WalkAgentOf(agent, market).Folds {
		if foldLabel(i) != label || !record.Tuned(agent) {
			continue
		}
		for point, at := range record.Points {
			if at.Market == market && strings.HasPrefix(fold.Chosen+", ", record.Label(point, agent)+", ") {
				return point
			}
		}
	}
	return run.PointOf(agent, market)
}

// Candidate implements [protocol.Searchable], on the end of the training's own bars.
func (Protocol) Candidate(s *protocol.Study, keys protocol.Keys, agent int, t protocol.Training) protocol.Candidate {
	p := Protocol{}.Plan(s, keys).(*plan)
	prices := pricesOf(s.Points[0])
	folds := append(prices.Walk(), history.Fold{Start: prices.Panel().Len()})
	fold := folds[slices.IndexFunc(Protocol{}.Trainings(s.Points[0]), func(other protocol.Training) bool { return other.Label == t.Label })]
	job, e := p.stage(agent, 0, t).validate(t.Label+" "+protocol.SearchLabel, prices.TrainingPart(fold.Start))

	scoring, metrics := metricsOf(s, e.market)
	objective := scoring.Objective(job.Algorithm).Name
	return protocol.Candidate{Key: job.Key, Job: job, Objective: objective, Result: func() ([]float64, int) {
		return newTrackRecord(metrics, e).score().unseen.Values[objective], job.Steps
	}}
}

// searchedIn describes what a search chose for an agent in one fold. It is empty if there was none.
func searchedIn(record *results.Record, agent string, point, fold int) string {
	for _, s := range record.Searches {
		if s.Agent == agent && s.Fold == foldLabel(fold) && slices.Contains(s.GridPoints, point) {
			return s.Describe(s.Winner())
		}
	}
	return ""
}
