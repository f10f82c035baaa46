package training

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/envs"
	"github.com/shoal-rl/shoal/study/internal/store"
	"github.com/shoal-rl/shoal/study/results"
)

// WeightFields are the first fields of a trained seed's row.
func WeightFields(training *algos.Training) []store.Field {
	return store.FieldsOf("weights.", training.Weights)
}

// CriticFields are the last fields of a trained seed's row. Most learners have none.
func CriticFields(training *algos.Training) []store.Field {
	return store.FieldsOf("critics.", training.Critics)
}

// Policy reads a trained seed's row. A baseline has no training.
func Policy(row store.Row, training *algos.Training) algos.Trained {
	t := algos.Trained{Seed: row.Seed, Finite: results.Status(row.Status) == results.OK}
	if training != nil {
		t.Weights = row.Words[:len(training.Weights)]
	}
	return t
}

// RowOf returns the row of a policy, with any critics after its weights.
func RowOf(seed int, t algos.Trained) store.Row {
	return store.Row{Seed: seed, Status: statusOf(t), Words: slices.Concat(t.Weights, t.Critics)}
}

func statusOf(t algos.Trained) uint32 {
	if t.Finite {
		return uint32(results.OK)
	}
	return uint32(results.Diverged)
}

// policySchema keeps the input scaling beside the weights, for readers other than shoal.
func (j *Job) policySchema() *store.Schema {
	s := &store.Schema{
		Folder: store.Policies, Key: j.Key, Edition: j.Edition, Fields: WeightFields(j.plan.Training),
		Constants: map[string][]float32{}, Metadata: map[string]string{},
	}
	for _, name := range j.CurveMetrics {
		s.Fields = append(s.Fields, store.Field{Name: "curve." + name, Shape: []int{len(j.Curve.Steps)}})
	}
	s.Fields = append(s.Fields, CriticFields(j.plan.Training)...)
	var names []string
	for _, f := range envs.Columns(j.Env.Spec().Features) {
		names = append(names, f.Name)
		if f.Levels > 0 {
			f.Centre, f.Scale = 0, 1 // a network is given it as it is
		}
		for name, value := range map[string]float64{"centre": f.Centre, "scale": f.Scale, "levels": float64(f.Levels), "lowest": float64(f.Lowest)} {
			s.Constants["input."+name] = append(s.Constants["input."+name], float32(value))
		}
	}
	list, _ := json.Marshal(names) // of texts
	s.Metadata["features"] = string(list)
	maps.Copy(s.Metadata, j.Metadata)
	return s
}
