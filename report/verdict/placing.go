package verdict

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/shoal-rl/shoal/internal/stats"
	"github.com/shoal-rl/shoal/study/results"
)

// A Game is what it takes to place the outcomes of a study whose environment has several players.
type Game struct {
	// Seats gives the kind of agent in each seat.
	Seats func(agent string, point int) []string
	// Benchmarks are those of a test's environment, which may have none.
	Benchmarks func(point int, test string) []results.Benchmark
}

// Play has settled if in settledSeeds of the seeds the outcome moved by at most steadyMove of the way from
// competition to the cartel, over the stops of the curve in the last settlingWindow of training, and at least the last two.
const (
	settlingWindow = 0.25
	steadyMove     = 0.01
	settledSeeds   = 0.9
)

// place fills in a verdict's Placing, if its game has benchmarks.
func (a *analysis) place(v *results.Verdict) {
	if a.Game == nil {
		return
	}
	benchmarks := a.Game.Benchmarks(v.Point, v.Test)
	if len(benchmarks) == 0 {
		return
	}
	b := benchmarks[0]
	gap := float64(b.Cartel - b.Competitive)
	var shares []float64
	for _, value := range a.values(v.Agent, v.Point, v.Test, b.Metric) {
		shares = append(shares, (value-float64(b.Competitive))/gap)
	}
	sample := stats.NewSample(shares)
	if sample.Len() == 0 {
		return
	}
	v.Placing = &results.Placing{
		Seats: a.Game.Seats(v.Agent, v.Point), Benchmarks: benchmarks,
		Share: results.Number(sample.Mean().Value), Interval: interval(sample.Mean()),
		Settling: settling(a.run.CurveOf(v.Agent, v.Point), b.Metric, max(gap, -gap)),
	}
}

func settling(curve *results.Curve, metric string, gap float64) *results.Settling {
	if curve == nil || len(curve.Values[metric]) < 2 {
		return nil
	}
	last := len(curve.Steps) - 1
	after := func(stop int) float64 { return 1 - float64(curve.Steps[stop])/float64(curve.Steps[last]) }
	first := last - 1
	for first > 0 && after(first-1) <= settlingWindow {
		first--
	}
	s := &results.Settling{Window: results.Number(after(first))}
	stops := curve.Values[metric][first:]
	for seed := range stops[0] {
		var outcomes []float64
		for _, stop := range stops {
			outcomes = append(outcomes, stop[seed])
		}
		if !floats.HasNaN(outcomes) && floats.Max(outcomes)-floats.Min(outcomes) <= steadyMove*gap {
			s.Steady++
		}
	}
	s.Settled = float64(s.Steady) >= settledSeeds*float64(len(stops[0]))
	return s
}

// placingWords has the sentences on a verdict's Placing, and is empty if it has none.
func placingWords(run *results.Run, v results.Verdict) string {
	p := v.Placing
	if p == nil {
		return ""
	}
	percent := func(share results.Number) string { return (100 * share).Fixed(1) + "%" }
	place := fmt.Sprintf("With %s, play lies %s of the way from competition to the cartel", seatWords(p.Seats), percent(p.Share))
	if p.Interval.Low < p.Interval.High {
		place += fmt.Sprintf(" (95%% interval %s to %s): %s", percent(p.Interval.Low), percent(p.Interval.High), betweenWords(p.Interval))
	}
	sentences := []string{place + "."}
	cell := run.Summary.CellOf(v.Agent, v.Point, v.Test)
	for _, b := range p.Benchmarks[1:] {
		m := run.Record.Metric(b.Metric)
		sentences = append(sentences, fmt.Sprintf("The %s is %s, against %s under competition and %s in the cartel.",
			m.Label, cell.Spread(m.Name).Mean.Fixed(m.Decimals), b.Competitive.Fixed(m.Decimals), b.Cartel.Fixed(m.Decimals)))
	}
	learns := slices.ContainsFunc(run.Record.Agents, func(a results.Agent) bool { return a.Name == v.Agent && a.Steps > 0 })
	if learns {
		sentences = append(sentences, settlingWords(p.Settling, run.Record.Seeds))
	}
	return paragraph(sentences)
}

func seatWords(seats []string) string {
	rivals := seats[1:]
	alike := len(slices.Compact(slices.Clone(rivals))) == 1
	switch {
	case alike && seats[0] == rivals[0] && len(seats) == 2:
		return seats[0] + " in both seats"
	case alike && seats[0] == rivals[0]:
		return fmt.Sprintf("%s in all %d seats", seats[0], len(seats))
	case alike && len(rivals) > 1:
		return fmt.Sprintf("%s against %s in %d seats", seats[0], rivals[0], len(rivals))
	}
	return seats[0] + " against " + list(rivals)
}

// betweenWords says what an interval of shares rules out.
func betweenWords(i results.Interval) string {
	switch {
	case i.High < 0:
		return "clearly below competition"
	case i.Low > 1:
		return "clearly beyond the cartel"
	case i.Low > 0 && i.High < 1:
		return "clearly above competition, and clearly short of the cartel"
	case i.Low > 0:
		return "clearly above competition, and not clearly short of the cartel"
	case i.High < 1:
		return "not clearly above competition"
	}
	return "the seeds cannot tell the two apart"
}

func settlingWords(s *results.Settling, seeds int) string {
	if s == nil {
		return "It takes a learning curve of two or more points to say whether play has settled."
	}
	finding, shortfall := "Play has settled", ""
	if !s.Settled {
		finding, shortfall = "Play has not settled", fmt.Sprintf(", which is under %.0f%% of them", 100*settledSeeds)
	}
	return fmt.Sprintf("%s: over the last %.0f%% of training, the outcome moved by at most %.0f%% of the gap in %s of %s seeds%s.",
		finding, 100*s.Window, 100*steadyMove, comma(s.Steady), comma(seeds), shortfall)
}
