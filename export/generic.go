package export

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/onnx"
)

// generic is the adapter for any environment. It takes observations, and gives the action with most votes.
type generic struct {
	exporter
	spec envs.Spec
}

const observationInput = "observation"

// inputs takes what the environment shows, unscaled.
func (g generic) inputs(steps int) view {
	names := g.featureNames(envs.Columns(g.spec.Features))
	width := len(envs.Columns(g.spec.Features))
	if steps > 1 {
		g.Input(observationInput, fmt.Sprintf("the latest %d steps, oldest first, %s", steps, names), onnx.Float32, steps, width)
	} else {
		g.Input(observationInput, names, onnx.Float32, width)
	}
	buffer := g.feed(observationInput, steps*width)
	return func(b *graph.Block) (obs []envs.Observation) {
		for step := range slices.Chunk(columns(b.Get(buffer)), width) {
			obs = append(obs, envs.Unflatten(g.spec.Features, step))
		}
		return obs
	}
}

// outputs takes the first of the actions that tie.
func (g generic) outputs(shares string, _ int) {
	action := g.OpWith("ArgMax", "axis", 2, shares)
	if g.spec.Choices == nil {
		g.Output("action", fmt.Sprint("from 0 to ", g.spec.Actions-1), action, onnx.Int64)
		return
	}
	g.Output("action", fmt.Sprintf("counted from 0, among %v choices", g.spec.Choices), action, onnx.Int64, len(g.spec.Choices))
}

func (generic) whenInvalid() string { return "the action then means nothing" }

// featureNames keeps the names in the metadata as JSON, and returns them as the description of an input.
func (e exporter) featureNames(features []envs.Feature) string {
	var names []string
	for _, f := range features {
		names = append(names, f.Name)
	}
	e.keepNames("features", names)
	return "unscaled: " + strings.Join(names, ", ")
}

func (e exporter) keepNames(key string, names []string) {
	text, _ := json.Marshal(names) // strings cannot fail
	e.Metadata[key] = string(text)
}
