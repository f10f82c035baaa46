package training

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/internal/panics"
	"github.com/shoal-rl/shoal/study/evaluation"
	"github.com/shoal-rl/shoal/study/internal/store"
	"github.com/shoal-rl/shoal/study/internal/work"
	"github.com/shoal-rl/shoal/study/results"
)

// A Solver holds what an environment knows with no path noise. Jobs may share it.
type Solver struct {
	key    string
	exact  func(envs.Query) func() []float64 // may be nil, as may solve
	names  []string                          // of the exact scores
	solve  func() []envs.Optimum
	optima []envs.Optimum // filled in by the run
}

// NewSolver returns nil for an environment that declares neither exact scores nor optima.
// The key covers all that those depend on.
func NewSolver(key string, env envs.Env) *Solver {
	spec := env.Spec()
	if spec.Exact == nil && spec.Optima == nil {
		return nil
	}
	return &Solver{key: key, exact: spec.Exact, names: Scoring(spec.AllMetrics(true)).inRole(envs.Exact).names(), solve: spec.Optima}
}

// Solvers implements [work.Solving].
func (j *Job) Solvers() (solvers []work.Solver) {
	add := func(s *Solver) {
		if s != nil && s.solve != nil {
			solvers = append(solvers, s)
		}
	}
	add(j.Solver)
	for _, t := range j.Trials {
		add(t.Solver)
	}
	return solvers
}

// Key implements [work.Solver].
func (s *Solver) Key() string { return s.key }

// Solve implements [work.Solver].
func (s *Solver) Solve() (json.RawMessage, error) {
	var optima []envs.Optimum
	err := panics.Catch(func() error {
		optima = s.solve()
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("Spec.Optima: %w", err)
	}
	return encodeOptima(optima)
}

// Solved implements [work.Solver].
func (s *Solver) Solved(optima json.RawMessage) (err error) {
	s.optima, err = decodeOptima(optima)
	return err
}

// solved returns the optima, if there is a solver and it has any.
func (s *Solver) solved() []envs.Optimum {
	if s == nil {
		return nil
	}
	return s.optima
}

// Optima returns the optima as a run records them. The solver may be nil.
func (s *Solver) Optima() (optima []results.Optimum) {
	for _, best := range s.solved() {
		parameters := convert[results.Number](best.Parameters)
		optima = append(optima, results.Optimum{
			Metric: best.Metric, Value: results.Number(best.Value), Bound: best.Bound, Policy: best.Policy, Parameters: parameters,
		})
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

// scoreExactly fills in the exact scores of a trial's rows.
func (j *Job) scoreExactly(ctx context.Context, w *work.Wave, trial int, batch []algos.Trained, rows []store.Row) error {
	solver := j.Trials[trial].Solver
	sharing := 1 // rows for each policy
	if j.plan.Training == nil {
		batch, sharing = batch[:1], len(rows)
	}
	return j.ask(ctx, w.Worker, batch, func(at int, q envs.Query) {
		var score func() []float64
		asking := panics.Catch(func() error {
			score = solver.exact(q)
			return nil
		})
		w.OnHost(func() error {
			err := asking
			if err == nil {
				err = panics.Catch(func() error { return solver.keep(score(), j.layout.Trials[trial].Fields, rows[at:][:sharing]) })
			}
			if err != nil {
				return fmt.Errorf("Spec.Exact: %w", err)
			}
			return nil
		})
	})
}

// keep puts exact scores into the rows that did not fail. It goes by their names,
// since a test's environment may declare other metrics than the study has.
func (s *Solver) keep(values []float64, fields []store.Field, rows []store.Row) error {
	if len(values) != len(s.names) {
		return fmt.Errorf("it gives %v; allowed: a value or NaN for each of the %d metrics whose Role is Exact", values, len(s.names))
	}
	for field, f := range fields {
		i := slices.Index(s.names, f.Name)
		for _, row := range rows {
			if i >= 0 && results.Status(row.Status) == results.OK {
				row.Words[field][0] = store.Word(results.Round(values[i]))
			}
		}
	}
	return nil
}
