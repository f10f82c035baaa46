package settings

import (
	"fmt"

	"go.yaml.in/yaml/v3"
)

// Limits of a config. An alias counts as what it stands for.
const (
	MaxFileSize = 1 << 20 // bytes
	MaxDepth    = 32      // lists and mappings within each other
	MaxValues   = 1 << 20
)

// checkShape refuses a document that is small as text but not once its aliases are followed.
func checkShape(root *yaml.Node) error {
	values := 0
	var visit func(node *yaml.Node, depth int) error
	visit = func(node *yaml.Node, depth int) error {
		values++
		if values > MaxValues {
			return fmt.Errorf("with its aliases followed, it has too many values; allowed: up to %d", MaxValues)
		}
		children := resolve(node).Content
		if len(children) > 0 && depth == MaxDepth {
			return fmt.Errorf("line %d is nested too deeply; allowed: up to %d lists and mappings within each other", node.Line, MaxDepth)
		}
		for _, child := range children {
			if err := visit(child, depth+1); err != nil {
				return err
			}
		}
		return nil
	}
	return visit(root, 0)
}
