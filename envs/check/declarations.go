package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/graph/ir"
	"github.com/shoal-rl/shoal/internal/panics"
	"github.com/shoal-rl/shoal/study/evaluation"
)

// checkMetrics fails a block whose step lacks what a metric measures.
func checkMetrics(b *graph.Block, spec envs.Spec, info envs.Info) {
	for _, m := range spec.Metrics {
		if !m.OnPaths() || m.Of == "" {
			continue
		}
		if x, ok := info[m.Of]; !ok {
			b.Failf("the metric %s is Of %q, which Step's Info lacks; it has %q", m.Name, m.Of, slices.Sorted(maps.Keys(info)))
		} else if len(x.Shape()) > 1 {
			b.Failf("the metric %s is Of %q, which is a row; allowed: an entry of Info with one number for each episode", m.Name, m.Of)
		}
	}
}

// checkSeats fails a block whose step lacks the reward of one of a game's seats.
func checkSeats(env envs.Env, step envs.Step) {
	if game, ok := env.(envs.Game); ok {
		for _, player := range envs.Players(game) {
			player.Reward(step)
		}
	}
}

// checkDeclarations tries an environment's optima, baselines, pictures and exact scores, with the code that a study uses.
func checkDeclarations(ctx context.Context, env envs.Env) error {
	t := tryout{ctx: ctx, env: env, spec: env.Spec()}
	if err := panics.Catch(t.solve); err != nil {
		return fmt.Errorf("Spec.Optima: %w", err)
	}
	if err := t.try(constantPolicy(t.spec)); err != nil {
		return fmt.Errorf("with a constant action, %w", err)
	}
	for _, declared := range envs.OwnBaselines(env) {
		err := panics.Catch(func() error { return t.tryBaseline(declared.Name) })
		if err != nil {
			return fmt.Errorf("the baseline %s: %w", declared.Name, err)
		}
	}
	return nil
}

// A tryout follows policies in an environment.
type tryout struct {
	ctx    context.Context
	env    envs.Env
	spec   envs.Spec
	optima []envs.Optimum
}

func (t *tryout) solve() error {
	if t.spec.Optima != nil {
		t.optima = t.spec.Optima()
	}
	for _, best := range t.optima {
		isItsScore := func(m envs.Metric) bool { return m.Name == best.Metric && m.Role == envs.Score }
		if !slices.ContainsFunc(slices.Concat(t.spec.AllMetrics(true), t.spec.AllMetrics(false)), isItsScore) {
			return fmt.Errorf("an optimum's Metric is %q; allowed: the Name of a score", best.Metric)
		}
		if !finite(best.Value) {
			return fmt.Errorf("the optimum of %s is %g; leave out one that is not known", best.Metric, best.Value)
		}
	}
	return nil
}

// constantPolicy takes the middle action, wherever that is legal.
func constantPolicy(spec envs.Spec) algos.Policy {
	action, high := spec.ActionBounds()
	for i, low := range action {
		action[i] = middle(low, high[i])
	}
	return func(*graph.Module) algos.Actor {
		return algos.Actor{Act: func(obs envs.Observation) graph.Expr {
			return legalAction(spec, obs, obs[0].Block().Const(action, 1, len(action)).Broadcast(obs[0].Dim(0), len(action)))
		}}
	}
}

// tryBaseline passes over a baseline whose own Check refuses its default keys here, as a study would.
func (t *tryout) tryBaseline(name string) error {
	baseline, err := algos.New(name, t.env)
	if _, ok := t.env.(envs.Game); ok {
		baseline = &algos.Lineup{Agent: baseline}
	}
	if err != nil || baseline.Check(t.env) != nil {
		return err
	}
	policy := baseline.Plan(t.env).Policy
	return t.try(func(m *graph.Module) algos.Actor {
		actor := policy(m)
		act := actor.Act
		actor.Act = func(obs envs.Observation) graph.Expr {
			action := act(obs)
			checkActionShape(obs[0].Block(), t.spec, action, obs[0].Dim(0))
			return action
		}
		return actor
	})
}

func checkActionShape(b *graph.Block, spec envs.Spec, action graph.Expr, episodes int) {
	shape := []int{episodes, spec.ActionWidth()}
	if spec.Actions > 0 {
		shape = shape[:1]
	}
	switch {
	case action == graph.Expr{}:
		b.Failf("its action is not set; return an expression")
	case spec.Controls != nil && action.Type() != ir.Float:
		b.Failf("its action is an integer, and Controls are floats; convert it with Float")
	case spec.Controls == nil && action.Type() != ir.Int:
		b.Failf("its action is a float, and Actions and Choices are integers; convert it with Int")
	case spec.Actions > 0 && len(action.Shape()) == 0: // one action for all episodes
	case !slices.Equal(action.Shape(), shape):
		b.Failf("its action has the shape %v; allowed here: %v, the first axis being the episodes", action.Shape(), shape)
	}
}

// try records a policy and asks it, and draws and scores what comes of that.
func (t *tryout) try(policy algos.Policy) error {
	picturePaths, pictureSteps := t.spec.PictureSize()
	steps := max(pictureSteps, min(max(t.spec.Limit, comparedSteps), fewestSteps))
	recording := evaluation.NewRecording(policy, t.env, "check", max(picturePaths, paths), steps)
	err := onCPU(recording.Module, func(wave evaluation.Wave) error {
		recorded, err := recording.Run(t.ctx, wave)
		if err != nil {
			return err
		}
		return cmp.Or(t.checkActions(recording.Action, recorded), t.drawPaths(recorded))
	})
	queries := evaluation.NewQueries(policy, t.env)
	if err != nil || queries == nil {
		return err
	}
	return onCPU(queries.Module, func(wave evaluation.Wave) error {
		var mistake error
		err := queries.Run(t.ctx, wave, func(_ int, q envs.Query) { mistake = cmp.Or(t.scoreExactly(q), t.drawPolicy(q)) })
		return cmp.Or(err, mistake)
	})
}

// onCPU loads a module whose policy has no weights, for as long as run takes.
func onCPU(m *graph.Module, run func(evaluation.Wave) error) error {
	machine, err := cpu.New(1).Load(m)
	if err != nil {
		return err
	}
	return errors.Join(run(evaluation.Wave{Machine: machine, Seeds: algos.Untrained([]int{0})}), machine.Close())
}

// checkActions finds NaN, and a discrete action that the environment lacks. Real ones have been clipped.
func (t *tryout) checkActions(names []string, recorded []envs.Path) error {
	low, high := t.spec.ActionLimits()
	for _, path := range recorded {
		for i, name := range names {
			step := slices.IndexFunc(path.Action[name], func(x float32) bool { return !(low[i] <= x && x <= high[i]) })
			if step >= 0 {
				return fmt.Errorf("at step %d, its %s is %g; allowed: from %g to %g",
					step+1, name, path.Action[name][step], low[i], high[i])
			}
		}
	}
	return nil
}

func (t *tryout) drawPaths(recorded []envs.Path) error {
	for _, picture := range t.spec.AllPictures() {
		if picture.OfPaths == nil {
			continue
		}
		if _, err := evaluation.DrawPaths(picture, recorded); err != nil {
			return fmt.Errorf("the picture %q: %w", picture.Title, err)
		}
	}
	return nil
}

func (t *tryout) drawPolicy(q envs.Query) error {
	q.Optima = t.optima
	for _, picture := range t.spec.AllPictures() {
		if picture.OfPolicy == nil {
			continue
		}
		if _, err := evaluation.DrawPolicy(picture, q); err != nil {
			return fmt.Errorf("the picture %q: %w", picture.Title, err)
		}
	}
	return nil
}

func (t *tryout) scoreExactly(q envs.Query) error {
	if t.spec.Exact == nil {
		return nil
	}
	metrics := slices.DeleteFunc(t.spec.AllMetrics(true), func(m envs.Metric) bool { return m.Role != envs.Exact })
	err := panics.Catch(func() error {
		scores := t.spec.Exact(q)()
		if len(scores) != len(metrics) || slices.ContainsFunc(scores, func(x float64) bool { return math.IsInf(x, 0) }) {
			return fmt.Errorf("it gives %v; allowed: a finite value or NaN for each of the %d metrics whose Role is Exact",
				scores, len(metrics))
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("Spec.Exact: %w", err)
	}
	return nil
}
