package figure

import (
	"encoding/json"
	"math"
	"slices"
)

// Values are the coordinates of a line. One that is not finite leaves a gap, and is null in JSON.
type Values []float32

// MarshalJSON implements [json.Marshaler].
func (v Values) MarshalJSON() ([]byte, error) {
	known := make([]*float32, len(v))
	for i := range v {
		if finite(float64(v[i])) {
			known[i] = &v[i]
		}
	}
	return json.Marshal(known)
}

// UnmarshalJSON implements [json.Unmarshaler].
func (v *Values) UnmarshalJSON(text []byte) error {
	var known []*float32
	err := json.Unmarshal(text, &known)
	*v = slices.Repeat(Values{float32(math.NaN())}, len(known))
	for i, x := range known {
		if x != nil {
			(*v)[i] = *x
		}
	}
	return err
}

// Marks are places on one axis. Those that are not finite are neither drawn nor saved.
type Marks []Mark

// Finite returns the marks that can be drawn.
func (m Marks) Finite() []Mark {
	return slices.DeleteFunc(slices.Clone(m), func(mark Mark) bool { return !finite(mark.At) })
}

// MarshalJSON implements [json.Marshaler].
func (m Marks) MarshalJSON() ([]byte, error) { return json.Marshal(m.Finite()) }

// Drawable reports whether the map's range is finite and not empty.
func (m Map) Drawable() bool { return finite(m.To-m.From) && m.From < m.To }

// MarshalJSON implements [json.Marshaler]. A range that is not finite is saved as an empty one.
func (m Map) MarshalJSON() ([]byte, error) {
	type fields Map // without this method
	if !finite(m.To - m.From) {
		m.From, m.To = 0, 0
	}
	return json.Marshal(fields(m))
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
