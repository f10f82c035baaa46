package protocol

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/study/internal/search"
	"github.com/shoal-rl/shoal/study/internal/store"
)

// Start says that an agent goes on from the policies of another run.
type Start struct {
	Run string `key:"start_from" help:"Folder of a finished run, relative to the working directory. Each seed starts from the policy of the same seed there."`
	StartOptions

	// Origin is what the folder holds. Validating a config finds it.
	Origin *Origin
}

// StartOptions are the keys that may stand beside start_from.
type StartOptions struct {
	Agent  string  `key:"start_agent" help:"Whose policies they are in that run. The default is this agent's own name."`
	Market int     `key:"start_market" default:"-1" range:"[-1, 4095]" help:"Which of that run's markets, counted from 0, if its grid has several."`
	Hold   float64 `key:"start_hold" default:"0.1" range:"[0, 1)" help:"Share of the training in which the policy is kept as it is, while critics, the replay and the optimiser catch up. A table is never held."`
}

// An Origin is one agent of a finished run, as far as another needs it to go on from there.
// The new run's folder keeps it, so that it does not depend on the old one.
type Origin struct {
	Run    string `json:"run"`
	Agent  string `json:"agent"`
	Market int    `json:"market"`

	FirstSeed int      `json:"first_seed"`
	Seeds     int      `json:"seeds"`
	Steps     int      `json:"steps"`  // of all the training behind each policy
	Depth     int      `json:"depth"`  // how many runs came before it, each going on from the last
	Stages    []*Stage `json:"stages"` // the final policies last
}

// A Stage is one set of an origin's policies. Only a run on a history has several.
type Stage struct {
	Key string `json:"key"` // of their training, which covers all that they depend on
	// Until is the time up to which a history had a say in them. It is zero if none had.
	Until time.Time `json:"until,omitzero"`

	Kind      string            `json:"kind"`
	Keys      map[string]string `json:"keys"`
	Interface string            `json:"interface"` // see [InterfaceOf]
	Weights   []store.Field     `json:"weights"`   // and then any critics

	Policies []algos.Trained `json:"-"` // by seed, once they are loaded
}

// Final is the stage that the run ended with.
func (o *Origin) Final() *Stage { return o.Stages[len(o.Stages)-1] }

// StageFor returns the latest stage that knows nothing of what a training is tested on, or nil.
func (o *Origin) StageFor(t Training) *Stage {
	for _, stage := range slices.Backward(o.Stages) {
		if t.Tested.IsZero() || !stage.Until.After(t.Tested) {
			return stage
		}
	}
	return nil
}

// IsFor reports whether a start names the origin.
func (o *Origin) IsFor(s *Start) bool {
	return o.Run == s.Run && o.Agent == s.Agent && o.Market == s.Market
}

// Place says where the policies came from.
func (o *Origin) Place() string { return o.Agent + " in " + o.Run }

// Covers reports whether the origin has so many seeds from a first one on.
func (o *Origin) Covers(first, seeds int) bool {
	return first >= o.FirstSeed && first+seeds <= o.FirstSeed+o.Seeds
}

// Offset returns the place, among the origin's seeds, of the one that a study's first seed starts from.
// The seeds of a search are in no run, so they take the origin's in turn from its first.
func (o *Origin) Offset(firstSeed int) int {
	if search.IsSeed(firstSeed) {
		return 0
	}
	return firstSeed - o.FirstSeed
}

// InterfaceOf describes what an environment shows and what it takes. Policies can move between two with the same description.
func InterfaceOf(env envs.Env) string {
	spec := env.Spec()
	var shown []string
	for _, f := range envs.Columns(spec.Features) {
		if f.Levels > 0 {
			f.Name += fmt.Sprintf(" (%d levels)", f.Levels)
		}
		shown = append(shown, f.Name)
	}
	taken := strings.Join(spec.ActionNames(), ", ")
	if spec.Actions > 0 {
		taken = fmt.Sprintf("%d actions (%s)", spec.Actions, taken)
	}
	return fmt.Sprintf("shows %s and takes %s", strings.Join(shown, ", "), taken)
}

// meaningKeys are those that decide what a policy's weights mean.
var meaningKeys = []string{
	"network", "hidden", "activation", "residual", "layer_norm", "kernel", "heads",
	"window", "bands", "levels", "dueling", "shared_trunk", "distribution",
}

// StagesAlike reports whether the weights of all stages mean the same. A grid or a search may choose otherwise for each fold.
func (o *Origin) StagesAlike() bool {
	final := o.Final()
	return !slices.ContainsFunc(o.Stages, func(s *Stage) bool {
		differs := func(key string) bool { return s.Keys[key] != final.Keys[key] }
		return s.Kind != final.Kind || s.Interface != final.Interface || slices.ContainsFunc(meaningKeys, differs)
	})
}

// Check reports why an agent cannot go on from a stage of the origin, in an environment that suits it.
func (o *Origin) Check(stage *Stage, a Agent, env envs.Env, firstSeed, seeds int) error {
	there := o.Place()
	switch {
	case a.Kind() != stage.Kind:
		return fmt.Errorf("%s is of the kind %s, and this agent of the kind %s; allowed: the same kind", there, stage.Kind, a.Kind())
	case !o.Covers(firstSeed, seeds):
		return fmt.Errorf("%s has the seeds %d to %d, and this study has %d to %d; "+
			"allowed: seeds that it has, by seeds and first_seed",
			there, o.FirstSeed, o.FirstSeed+o.Seeds-1, firstSeed, firstSeed+seeds-1)
	case InterfaceOf(env) != stage.Interface:
		return fmt.Errorf("the environment of %s %s, and this one %s; allowed: the same features and actions",
			there, stage.Interface, InterfaceOf(env))
	}
	own := settings.Values(a.Algorithm)
	for _, key := range meaningKeys {
		if value, has := stage.Keys[key]; has && value != own[key] {
			return fmt.Errorf("%s has %s: %s, and this agent %s; allowed: the same value", there, key, value, own[key])
		}
	}
	training := a.Algorithm.Plan(env).Training
	sameShape := func(b *graph.Buffer, f store.Field) bool { return slices.Equal(b.Shape, f.Shape) }
	if training == nil || !slices.EqualFunc(training.Saved(), stage.Weights, sameShape) {
		return fmt.Errorf("the weights of %s have other shapes than this agent's; allowed: the same keys for the policy", there)
	}
	return nil
}
