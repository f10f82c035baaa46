package results

import (
	"cmp"
	"encoding/json"
)

// An Optimum is the best score that any policy can reach on one metric.
type Optimum struct {
	Metric string `json:"metric"`
	Value  Number `json:"value"`
	Bound  bool   `json:"bound,omitempty"`  // whether Value is only an upper bound
	Policy string `json:"policy,omitempty"` // the optimal policy in words; it may be empty
	// Parameters are those of the optimal policy. In JSON they stand beside
	// the other fields, so none can be called metric, value, bound or policy.
	Parameters map[string]Number `json:"-"`
}

// MarshalJSON implements [json.Marshaler].
func (o Optimum) MarshalJSON() ([]byte, error) {
	fields := map[string]any{}
	for name, value := range o.Parameters {
		fields[name] = value
	}
	fields["metric"] = o.Metric
	fields["value"] = o.Value
	fields["policy"] = o.Policy
	if o.Bound {
		fields["bound"] = true
	}
	return json.Marshal(fields)
}

// UnmarshalJSON implements [json.Unmarshaler].
func (o *Optimum) UnmarshalJSON(text []byte) error {
	type named Optimum // without this method
	var fields map[string]json.RawMessage
	if err := cmp.Or(json.Unmarshal(text, (*named)(o)), json.Unmarshal(text, &fields)); err != nil {
		return err
	}
	for name, field := range fields {
		if name == "metric" || name == "value" || name == "bound" || name == "policy" {
			continue
		}
		var value Number
		if err := json.Unmarshal(field, &value); err != nil {
			return err
		}
		if o.Parameters == nil {
			o.Parameters = map[string]Number{}
		}
		o.Parameters[name] = value
	}
	return nil
}
