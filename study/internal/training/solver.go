package training

import (
	"context"
	"sync"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/study/evaluation"
	"github.com/shoal-rl/shoal/study/internal/store"
	"github.com/shoal-rl/shoal/study/internal/work"
	"github.com/shoal-rl/shoal/study/results"
)

// A Solver holds what an environment knows with no path noise. Jobs may share it.
type Solver struct {
	exact  func(envs.Query) func() []float64 // may be nil
	optima func() []envs.Optimum
}

// NewSolver returns nil for an environment that declares neither exact scores nor optima.
func NewSolver(env envs.Env) *Solver {
	spec := env.Spec()
	if spec.Exact == nil && spec.Optima == nil {
		return nil
	}
	s := &Solver{exact: spec.Exact}
	if spec.Optima != nil {
		s.optima = sync.OnceValue(spec.Optima)
	}
	return s
}

// solved returns the optima, if there is a solver and it has any.
func (s *Solver) solved() []envs.Optimum {
	if s == nil || s.optima == nil {
		return nil
	}
	return s.optima()
}

// Optima returns the optima as a run records them. The solver may be nil.
func (s *Solver) Optima() (optima []results.Optimum) {
	for _, best := range s.solved() {
		parameters := map[string]results.Number{}
		for name, value := range best.Parameters {
			parameters[name] = results.Number(value)
		}
		optima = append(optima, results.Optimum{Metric: best.Metric, Value: results.Number(best.Value), Policy: best.Policy, Parameters: parameters})
	}
	return optima
}

// share divides every seed's exact scores by the best possible. Where that is 0 there are no shares.
func (s *Solver) share(scoring Scoring, scores results.Scores) {
	for _, best := range s.solved() {
		of := scoring.filter(func(m envs.Metric) bool { return m.Of == best.Metric })
		exact, shares := scores.Values[of.inRole(envs.Exact).first()], scores.Values[of.inRole(envs.Share).first()]
		for seed := range min(len(exact), len(shares)) {
			shares[seed] = results.Round(exact[seed] / best.Value)
		}
	}
}

// ask hands use a query of each sound policy of a batch, with its place there.
func (j *Job) ask(ctx context.Context, worker int, batch []algos.Trained, use func(at int, q envs.Query)) error {
	return inWaves(j.asker, worker, batch, nil, func(wave evaluation.Wave, places []int) error {
		return j.queries.Run(ctx, wave, func(i int, q envs.Query) { use(places[i], q) })
	})
}

// scoreExactly fills in the last fields of a trial's rows.
func (j *Job) scoreExactly(ctx context.Context, w *work.Wave, t *Trial, batch []algos.Trained, rows []store.Row) error {
	sharing := 1 // rows for each policy
	if j.plan.Training == nil {
		batch, sharing = batch[:1], len(rows)
	}
	return j.ask(ctx, w.Worker, batch, func(at int, q envs.Query) {
		score := t.Solver.exact(q)
		w.OnHost(func() {
			values := score()
			for _, row := range rows[at:][:sharing] {
				if results.Status(row.Status) == results.OK {
					setFigures(row.Words[len(row.Words)-len(values):], values)
				}
			}
		})
	})
}
