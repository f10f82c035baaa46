package study

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/study/internal/store"
	"github.com/shoal-rl/shoal/study/internal/training"
	"github.com/shoal-rl/shoal/study/results"
)

// Saved is a finished run, opened for its policies. [results.Read] has its scores.
type Saved struct {
	// Config is the study as it ran. Its files are the folder's own copies, and
	// it has the values of a search's winners in place of the search.
	Config *Config

	dir       string
	keys      *jobKeys
	originals map[string]string // see [Saved.Original]
}

// Open opens a finished run from any working directory, and writes nothing.
func Open(dir string) (*Saved, error) {
	m, err := openManifest(dir)
	if err != nil {
		return nil, err
	}
	err = store.Verify(dir, results.ConfigFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s holds a run that is not finished, or not merged; shoal status %[1]s says what is left", dir)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; shoal report %s restores it", err, dir)
	}
	config, err := store.ReadFile(filepath.Join(dir, results.ConfigFile))
	if err != nil {
		return nil, err
	}
	// The study may have been begun again since, on files that have changed.
	record, unread := results.ReadRecord(dir) // without it, the files are the latest
	inputs := maps.Clone(m.Inputs)
	maps.Copy(inputs, m.supersededIn(record.Settings))

	r, err := m.load(dir, string(config), inputs)
	if err != nil {
		return nil, err
	}
	c := r.config
	if c.Search != nil {
		if unread != nil {
			return nil, fmt.Errorf("%w; shoal report %s restores it", unread, dir)
		}
		if c, err = c.withWinners(record.Searches); err == nil {
			err = c.validateSaved()
		}
		if err != nil {
			return nil, err
		}
	}
	return &Saved{Config: c, dir: dir, keys: r.keys, originals: r.originals}, nil
}

// openManifest is readManifest with a remedy for each error.
func openManifest(dir string) (*manifest, error) {
	if err := results.CheckFolder(dir); err != nil {
		return nil, err
	}
	if _, err := results.ReadRecord(dir); errors.Is(err, results.ErrNewer) {
		return nil, err
	}
	m, err := readManifest(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s is not a run folder, since it has no %s; give a folder that shoal run wrote", dir, manifestFile)
	case errors.Is(err, ErrDamaged):
		return nil, fmt.Errorf("%w; run the study again to restore it, which computes nothing twice", err)
	}
	return m, err
}

// Policies returns some seeds of an agent as they were trained at a point of the
// grid, in the order asked for. The label is empty unless the agent is trained
// several times there, as in folds. A seed that diverged is not Finite. The seeds
// act through the Policy of the agent's Plan.
func (s *Saved) Policies(agent string, point int, label string, seeds []int) ([]algos.Trained, error) {
	return s.read(agent, point, label, seeds, false)
}

func (s *Saved) read(agent string, point int, label string, seeds []int, withCritics bool) ([]algos.Trained, error) {
	if err := s.checkHasPolicies(); err != nil {
		return nil, err
	}
	c := s.Config
	i := slices.IndexFunc(c.Agents, func(a Agent) bool { return a.Name == agent })
	beyond := slices.IndexFunc(seeds, func(seed int) bool { return seed < c.FirstSeed || seed >= c.FirstSeed+c.Seeds })
	switch {
	case i < 0:
		return nil, fmt.Errorf("%s has no agent %q; allowed: %s", s.dir, agent, strings.Join(c.agentNames(), ", "))
	case point < 0 || point >= len(c.points()):
		return nil, fmt.Errorf("%s has no point %d; allowed: 0 to %d", s.dir, point, len(c.points())-1)
	case beyond >= 0:
		return nil, fmt.Errorf("%s has no seed %d; allowed: %d to %d", s.dir, seeds[beyond], c.FirstSeed, c.FirstSeed+c.Seeds-1)
	}
	at := c.At(point)
	a := at.Agents[i].For(label)
	module := a.Algorithm.Plan(a.View(at.Env)).Training
	if module == nil {
		return algos.Untrained(seeds), nil
	}

	wanted := map[int]bool{}
	for _, seed := range seeds {
		wanted[seed] = true
	}
	found := map[int]algos.Trained{}
	dir := store.Open(s.dir, func(string) {})
	key := training.Key(c.study(), s.keys, i, point, label)
	fields := training.WeightFields(module)
	if withCritics {
		fields = append(fields, training.CriticFields(module)...)
	}
	table := dir.Table(store.Schema{Folder: store.Policies, Key: key, Fields: fields})
	err := table.Scan(func(seed int) bool { return wanted[seed] }, func(row store.Row) bool {
		policy := training.Policy(row, module)
		policy.Critics = row.Words[len(policy.Weights):]
		found[row.Seed] = policy
		return true
	})
	if err != nil {
		return nil, err
	}
	wave := make([]algos.Trained, len(seeds))
	for i, seed := range seeds {
		wave[i] = found[seed]
		if wave[i].Weights != nil {
			continue
		}
		if damaged := dir.Damaged(); damaged != nil {
			return nil, fmt.Errorf("%s is %w; run the study again to restore it", damaged[0], ErrDamaged)
		}
		return nil, fmt.Errorf("%s lacks the policy of %s for seed %d; run the study again to restore it", s.dir, agent, seed)
	}
	return wave, nil
}

// Final returns an agent at a point of the grid, with some seeds of its final policy.
// If the agent is trained in folds, that is the policy trained on all the data.
func (s *Saved) Final(agent string, point int, seeds []int) (Agent, []algos.Trained, error) {
	label := s.Config.protocol().Rules().FinalLabel
	policies, err := s.Policies(agent, point, label, seeds)
	if err != nil {
		return Agent{}, nil, err
	}
	return s.Config.At(point).Agents[slices.Index(s.Config.agentNames(), agent)], policies, nil
}

func (s *Saved) checkHasPolicies() error {
	if s.Config.Env == nil {
		return fmt.Errorf("%s holds a supervised study, which has no policies", s.dir)
	}
	return nil
}

// Original returns the path from which the folder's copy of a file came.
func (s *Saved) Original(kept string) string { return s.originals[kept] }

// AllSeeds lists the run's seeds.
func (s *Saved) AllSeeds() (seeds []int) {
	for seed := range s.Config.Seeds {
		seeds = append(seeds, s.Config.FirstSeed+seed)
	}
	return seeds
}
