package settings

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// parseMapping reads a mapping that another program will make sense of. Its JSON has
// sorted keys, so equal mappings are equal text.
func parseMapping(node *yaml.Node) (json.RawMessage, error) {
	if node.Kind != yaml.MappingNode {
		return nil, fmt.Errorf("%s is not a mapping", describe(node))
	}
	var mapping map[string]any
	if err := node.Decode(&mapping); err != nil {
		return nil, err
	}
	text, err := json.Marshal(asWritten(mapping))
	if err != nil {
		return nil, fmt.Errorf("JSON cannot hold it (%w)", err)
	}
	return text, nil
}

// asWritten keeps 1.0 from becoming an integer, and a date from gaining a time.
func asWritten(value any) any {
	switch v := value.(type) {
	case map[string]any:
		for key := range v {
			v[key] = asWritten(v[key])
		}
	case []any:
		for i := range v {
			v[i] = asWritten(v[i])
		}
	case float64:
		if text := strconv.FormatFloat(v, 'g', -1, 64); strings.Trim(text, "-0123456789") == "" {
			return json.Number(text + ".0")
		}
	case time.Time:
		return strings.TrimSuffix(v.Format(time.RFC3339Nano), "T00:00:00Z")
	}
	return value
}
