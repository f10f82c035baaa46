// Package gymnasium adds the kind of environment gymnasium: any of Gymnasium's that has
// Discrete, MultiDiscrete or Box actions, and a fixed count of observed numbers.
//
// Python subprocesses serve it over pipes, with one message for each step of all the
// episodes that a session runs side by side. Nothing else in shoal needs Python.
package gymnasium

import (
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/shoal-rl/shoal/envs"
)

func init() {
	envs.Kinds.Register("gymnasium", "A Gymnasium environment, served by Python.", &Env{})
}

// Env is the settings of one environment.
type Env struct {
	ID          string          `key:"id" help:"Its registered id, such as LunarLander-v3. MODULE:ID first imports a module that registers it."`
	Options     json.RawMessage `key:"options" default:"{}" help:"Keyword arguments for gymnasium.make, as in {enable_wind: true}."`
	Episode     int             `key:"episode" default:"0" range:"[0, 1e7]" unit:"steps" help:"Time limit of an episode; 0 keeps the environment's own."`
	Standardise bool            `key:"standardise" default:"true" help:"Let learners scale observations and rewards by their sizes in random play; otherwise they take them as they are."`
	ActionBound float64         `key:"action_bound" default:"0" range:"[0, 1e30)" help:"Largest size of a Box action, on any side where it has no bound of its own; 0 refuses such actions."`
	OneHot      bool            `key:"one_hot" default:"false" help:"Show a discrete observation as a flag for each of its values, and not as one feature with levels. A network gets the same inputs either way, but a table needs the levels."`
	Timeout     float64         `key:"timeout" default:"60" range:"[0.1, 86400]" unit:"seconds" help:"How long Python may take to start, or to answer one message."`

	envs.Plain `omit:"free_close"`
}

// arguments reach Python as data.
func (e *Env) arguments() ([]byte, error) {
	arguments, err := json.Marshal(map[string]any{
		"id": e.ID, "options": e.Options, "episode": e.Episode, "action_bound": e.ActionBound, "one_hot": e.OneHot,
	})
	if err != nil {
		return nil, fmt.Errorf("options: %w", err)
	}
	return arguments, nil
}

// Check implements [envs.Checker]. The first call for some settings starts Python.
func (e *Env) Check() error {
	if e.ID == "" {
		return errors.New("id: no value is given; allowed: a registered id, as in LunarLander-v3")
	}
	_, err := e.describe()
	return err
}

// Spec implements [envs.Env]. It is empty if Check fails.
func (e *Env) Spec() envs.Spec {
	spec, _ := e.describe()
	return e.SimulateBatch(spec, func(envs.Use) (envs.Batch, error) {
		b, err := e.open()
		return studyBatch{b}, prefixKey(err)
	})
}

// ShowsOneHot tells a run folder that the key one_hot is shoal's, and not a user's own.
func (e *Env) ShowsOneHot() bool { return e.OneHot }

// specs has an envs.Spec for each Python and settings that have been asked about.
var specs sync.Map

func (e *Env) describe() (envs.Spec, error) {
	key := fmt.Sprintf("%q %#v", python(), *e)
	if spec, ok := specs.Load(key); ok {
		return spec.(envs.Spec), nil
	}
	b, err := e.open()
	if err != nil {
		return envs.Spec{}, err
	}
	spec, err := e.measure(b)
	if err = errors.Join(err, b.Close()); err == nil {
		specs.Store(key, spec)
	}
	return spec, err
}
