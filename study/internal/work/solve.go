package work

import (
	"encoding/json"
	"slices"

	"github.com/shoal-rl/shoal/study/internal/store"
)

// A Solver finds the optima of an environment. They depend on no agent and no seed, so jobs may share it.
type Solver interface {
	// Key covers all that the optima depend on.
	Key() string
	// Solve returns the optima as the folder keeps them.
	Solve() (json.RawMessage, error)
	// Solved takes them once, before any job is finished, and need not know whether they are fresh or were saved.
	Solved(optima json.RawMessage) error
}

// A Solving job needs the optima of some environments to be finished.
type Solving interface {
	Solvers() []Solver
}

// solversOf lists each solver once, in the order of the jobs.
func solversOf(agents []Agent) (solvers []Solver) {
	listed := map[Solver]bool{}
	for _, agent := range agents {
		for _, job := range agent.Jobs {
			solving, ok := job.(Solving)
			if !ok {
				continue
			}
			for _, solver := range solving.Solvers() {
				if !listed[solver] {
					listed[solver] = true
					solvers = append(solvers, solver)
				}
			}
		}
	}
	return solvers
}

// savedOptima are those of one environment, with the version that found them. Another version
// solves again, since its exact scores are shares of its own optima.
type savedOptima struct {
	Version string          `json:"version"`
	Optima  json.RawMessage `json:"optima"`
}

// checkOptima reads the solvers' files, so that any damage is noted.
func checkOptima(dir *store.Dir, solvers []Solver) error {
	for _, solver := range solvers {
		if _, err := store.ReadJSON[savedOptima](dir, store.Optima, solver.Key()); err != nil {
			return err
		}
	}
	return nil
}

// readOptima hands each solver the optima that the folder has of it, and returns those that have none.
func (s *scheduler) readOptima(solvers []Solver) (unsolved []Solver, err error) {
	if s.Dir == nil {
		return solvers, nil
	}
	for _, solver := range solvers {
		saved, err := store.ReadJSON[savedOptima](s.Dir, store.Optima, solver.Key())
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(saved, func(o savedOptima) bool { return o.Version == s.Version })
		if i < 0 {
			unsolved = append(unsolved, solver)
		} else if err := solver.Solved(saved[i].Optima); err != nil {
			return nil, err
		}
	}
	return unsolved, nil
}

// solve finds the optima that the folder lacks, one environment on each core, and saves each
// as it is found. Shards take the environments in turn, which leaves none to their merge.
func (s *scheduler) solve(solvers []Solver) error {
	var own []Solver
	for i, solver := range solvers {
		if shardOf(i, 0, s.Shard.Count) == s.Shard.Index {
			own = append(own, solver)
		}
	}
	unsolved, err := s.readOptima(own)
	if err != nil || len(unsolved) == 0 {
		return err
	}
	solved := 0
	report := func(more int) {
		s.mu.Lock()
		defer s.mu.Unlock()
		solved += more
		if s.Solving != nil {
			s.Solving(solved, len(unsolved))
		}
	}
	report(0)
	return parallel(s.ctx, s.Cores, len(unsolved), func(i int) error {
		err := s.solveOne(unsolved[i])
		if err == nil {
			report(1)
		}
		return err
	})
}

func (s *scheduler) solveOne(solver Solver) error {
	optima, err := solver.Solve()
	if err == nil && s.Dir != nil {
		err = s.Dir.PutJSON(store.Optima, solver.Key(), savedOptima{s.Version, optima})
	}
	if err != nil {
		return err
	}
	return solver.Solved(optima)
}
