package study

import (
	"fmt"
	"strings"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/study/results"
)

// FinalPolicies are those that a finished run chose in one of its markets. They carry all
// that they were fitted with, and learn nothing more.
type FinalPolicies struct {
	Saved   *Saved
	Run     *results.Run
	Market  int
	Trained *Config // at the market's first point
}

// OpenFinalPolicies reads a run folder. The market may be −1 if there is just one. Its errors are bad input.
func OpenFinalPolicies(dir string, market int) (*FinalPolicies, error) {
	saved, err := Open(dir)
	if err != nil {
		return nil, err
	}
	if err := saved.checkHasPolicies(); err != nil {
		return nil, err
	}
	run, err := results.Read(dir)
	if err != nil {
		return nil, err
	}
	if market, err = marketAt(&run.Record, market); err != nil {
		return nil, err
	}
	return &FinalPolicies{Saved: saved, Run: run, Market: market, Trained: saved.Config.At(run.PointOf("", market))}, nil
}

func marketAt(record *results.Record, market int) (int, error) {
	if market >= 0 && market < len(record.Markets) || market == -1 && len(record.Markets) == 1 {
		return max(market, 0), nil
	}
	var choices []string
	for i, m := range record.Markets {
		choices = append(choices, strings.TrimSuffix(fmt.Sprintf("%d for %s", i, m.Label), " for "))
	}
	return 0, fmt.Errorf("--market must say which of the run's markets is meant; allowed: %s", listed(choices))
}

// Agent returns one of the run's agents at the point that was chosen for it, with the policies of some seeds.
func (f *FinalPolicies) Agent(name string, seeds []int) (Agent, []algos.Trained, error) {
	return f.Saved.Final(name, f.Run.PointOf(name, f.Market), seeds)
}

// CheckEnv reports an environment whose observations or actions are not those that the policies know.
func (f *FinalPolicies) CheckEnv(env envs.Env) error {
	for _, a := range f.Trained.Agents {
		if err := CheckEnv(env, a.View(f.Trained.Env)); err != nil {
			return err
		}
	}
	return nil
}

// CheckEnv reports an environment in which a policy from another cannot act.
func CheckEnv(env, trained envs.Env) error {
	if envs.Adapt(env, trained) {
		return nil
	}
	spec, own := env.Spec(), trained.Spec()
	return fmt.Errorf("env: it shows %s, and the policies were trained on %s; "+
		"allowed: an environment that shows the same things, with the same actions",
		featureNames(spec.Features), featureNames(own.Features))
}

func featureNames(features []envs.Feature) string {
	var names []string
	for _, f := range features {
		names = append(names, f.Name)
	}
	return strings.Join(names, ", ")
}

// ChangeEnv returns an environment with the keys of base, as a mapping in YAML and then overrides of keys under env
// change them. If those name another kind, its other keys have their defaults. No SHOAL_* variable has a say.
func ChangeEnv(base envs.Env, mapping string, overrides []Override) (envs.Env, error) {
	source, err := settings.Read("the run", strings.NewReader("env: "+mapping), overrides)
	if err != nil {
		return nil, err
	}
	source = source.Sealed()
	root, err := source.Root()
	if err != nil {
		return nil, err
	}
	env, err := decodeEnv(root, base)
	if err != nil {
		return nil, err
	}
	return env, source.Unused()
}
