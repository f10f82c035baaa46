package results

import (
	"io"
	"slices"
)

// WriteScores writes results.csv: by agent, then point, then seed, then test.
func (r *Run) WriteScores(w io.Writer) error {
	t := r.Record.scoresTable()
	return t.write(w, r.scoreRows(t.metrics))
}

// WriteCurves writes curves.csv: by agent, then point, then seed, then step.
func (r *Run) WriteCurves(w io.Writer) error {
	t := r.Record.curvesTable()
	return t.write(w, r.curveRows(t.metrics))
}

func (r *Run) scoreRows(metrics []Metric) walk {
	return func(visit func(*row, *Status, []*float64) error) error {
		var next row
		places := make([]*float64, len(metrics))
		for tests := range slices.Chunk(r.Scores, len(r.Record.Tests)) {
			for seed := range r.Record.Seeds {
				for _, s := range tests {
					for i, m := range metrics {
						places[i] = &s.Values[m.Name][seed]
					}
					next = row{agent: s.Agent, point: s.Point, seed: seed, test: s.Test}
					if err := visit(&next, &s.Status[seed], places); err != nil {
						return err
					}
				}
			}
		}
		return nil
	}
}

func (r *Run) curveRows(metrics []Metric) walk {
	return func(visit func(*row, *Status, []*float64) error) error {
		var next row
		places := make([]*float64, len(metrics))
		for _, c := range r.Curves {
			for seed := range r.Record.Seeds {
				for at, step := range c.Steps {
					for i, m := range metrics {
						if places[i] = nil; c.Values[m.Name] != nil {
							places[i] = &c.Values[m.Name][at][seed]
						}
					}
					next = row{agent: c.Agent, point: c.Point, seed: seed, step: step}
					if err := visit(&next, nil, places); err != nil {
						return err
					}
				}
			}
		}
		return nil
	}
}

// NewScores returns scores in which every seed is OK and every figure is missing.
func NewScores(metrics []Metric, seeds int) Scores {
	s := Scores{Status: make([]Status, seeds), Values: map[string][]float64{}}
	for _, m := range metrics {
		s.Values[m.Name] = Missing(seeds)
	}
	return s
}

// NewCurve returns a curve in which every figure is missing.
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
				r.Scores = append(r.Scores, s)
			}
		}
	}
	t := r.Record.scoresTable()
	if err := t.read(in, r.scoreRows(t.metrics)); err != nil {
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
		c.Agent, c.Point = shape.Agent, shape.Point
		r.Curves = append(r.Curves, c)
	}
	t := r.Record.curvesTable()
	return t.read(in, r.curveRows(t.metrics))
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
