package training

import (
	"encoding/json"
	"strconv"

	"github.com/shoal-rl/shoal/envs"
)

// A savedOptimum is an [envs.Optimum] as a run folder keeps it, to the bit.
type savedOptimum struct {
	Metric     string                 `json:"metric"`
	Value      savedNumber            `json:"value"`
	Bound      bool                   `json:"bound,omitempty"`
	Policy     string                 `json:"policy,omitempty"`
	Parameters map[string]savedNumber `json:"parameters,omitempty"`
}

// A savedNumber is written as a text, since JSON has no number for a threshold that is infinite.
type savedNumber float64

// MarshalText implements [encoding.TextMarshaler].
func (n savedNumber) MarshalText() ([]byte, error) {
	return strconv.AppendFloat(nil, float64(n), 'g', -1, 64), nil
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (n *savedNumber) UnmarshalText(text []byte) error {
	value, err := strconv.ParseFloat(string(text), 64)
	*n = savedNumber(value)
	return err
}

func encodeOptima(optima []envs.Optimum) (json.RawMessage, error) {
	saved := make([]savedOptimum, len(optima))
	for i, best := range optima {
		saved[i] = savedOptimum{best.Metric, savedNumber(best.Value), best.Bound, best.Policy, convert[savedNumber](best.Parameters)}
	}
	return json.Marshal(saved)
}

func decodeOptima(text json.RawMessage) (optima []envs.Optimum, err error) {
	var saved []savedOptimum
	if err := json.Unmarshal(text, &saved); err != nil {
		return nil, err
	}
	for _, best := range saved {
		optima = append(optima, envs.Optimum{
			Metric: best.Metric, Value: float64(best.Value), Bound: best.Bound, Policy: best.Policy, Parameters: convert[float64](best.Parameters),
		})
	}
	return optima, nil
}

// convert gives an optimum's parameters another type of float.
func convert[To, From ~float64](parameters map[string]From) map[string]To {
	converted := map[string]To{}
	for name, value := range parameters {
		converted[name] = To(value)
	}
	return converted
}
