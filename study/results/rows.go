package results

import (
	"io"
	"slices"
)

// WriteScores writes results.csv: by agent, then point, then seed, then test.
func (r *Run) WriteScores(w io.Writer) error { return r.scoresTable().write(w) }

// WriteCurves writes curves.csv: by agent, then point, then seed, then step.
func (r *Run) WriteCurves(w io.Writer) error { return r.curvesTable().write(w) }

func (r *Run) scoreRows(yield func(*row) bool) {
	metrics := stored(r.Record.Metrics)
	next := &row{}
	for tests := range slices.Chunk(r.Scores, len(r.Record.Tests)) {
		chosen := r.isChosen(tests[0].Agent, tests[0].Point)
		for seed := range r.Record.Seeds {
			for _, s := range tests {
				*next = row{
					agent: s.Agent, point: s.Point, seed: r.Record.FirstSeed + seed, test: s.Test,
					chosen: chosen, status: &s.Status[seed], values: next.values[:0],
				}
				if s.Validation != nil {
					next.validation = &s.Validation[seed]
				}
				for _, m := range metrics {
					next.values = append(next.values, &s.Values[m.Name][seed])
				}
				if !yield(next) {
					return
				}
			}
		}
	}
}

func (r *Run) curveRows(yield func(*row) bool) {
	metrics := stored(r.Record.CurveMetrics)
	for _, c := range r.Curves {
		next := &row{agent: c.Agent, point: c.Point, fold: c.Fold, chosen: r.isChosen(c.Agent, c.Point), values: make([]*float64, len(metrics))}
		for seed := range r.Record.Seeds {
			for at, step := range c.Steps {
				next.seed, next.step = r.Record.FirstSeed+seed, step
				for i, m := range metrics {
					if values := c.Values[m.Name]; values != nil {
						next.values[i] = &values[at][seed]
					}
				}
				if !yield(next) {
					return
				}
			}
		}
	}
}

// isChosen reports whether a point is the one that stands for an agent in its market.
func (r *Run) isChosen(agent string, point int) bool {
	return point == r.PointOf(agent, r.Record.Points[point].Market)
}

// NewScores returns scores in which every seed is OK and every value is missing.
func NewScores(metrics []Metric, seeds int) Scores {
	s := Scores{Status: make([]Status, seeds), Values: map[string][]float64{}}
	for _, m := range metrics {
		s.Values[m.Name] = Missing(seeds)
	}
	return s
}

// NewCurve returns a curve in which every value is missing.
func NewCurve(metrics []string, steps []int, seeds int) Curve {
	c := Curve{Steps: steps, Values: map[string][][]float64{}}
	for _, name := range metrics {
		c.Values[name] = slices.Collect(slices.Chunk(Missing(len(steps)*seeds), seeds))
	}
	return c
}

func (r *Run) readScores(in io.Reader) error {
	for _, agent := range r.Record.Agents {
		for point := range r.Record.Points {
			for _, test := range r.Record.Tests {
				s := NewScores(r.Record.Metrics, r.Record.Seeds)
				s.Agent, s.Point, s.Test = agent.Name, point, test
				if r.Record.Tuned(agent.Name) && r.Record.showsChoice() {
					s.Validation = Missing(r.Record.Seeds)
				}
				r.Scores = append(r.Scores, s)
			}
		}
	}
	if err := r.scoresTable().read(in); err != nil {
		return err
	}
	for _, s := range r.Scores {
		s.Derive(r.Record.Metrics)
	}
	return nil
}

func (r *Run) readCurves(in io.Reader) error {
	for _, shape := range r.Record.Curves {
		c := NewCurve(shape.Metrics, shape.Steps, r.Record.Seeds)
		c.Agent, c.Point, c.Fold = shape.Agent, shape.Point, shape.Fold
		r.Curves = append(r.Curves, c)
	}
	return r.curvesTable().read(in)
}

// Derive fills in the metrics that have no column, from those that have.
func (s *Scores) Derive(metrics []Metric) {
	for _, m := range metrics {
		if u := m.Utility; u != nil {
			for seed, mean := range s.Values[u.Mean] {
				deviation := s.Values[u.Deviation][seed]
				s.Values[m.Name][seed] = mean - u.RiskAversion*(mean*mean+deviation*deviation)
			}
		}
	}
}
