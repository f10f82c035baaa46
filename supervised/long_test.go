//go:build long

package supervised

import "testing"

func TestLargeCellsMatchTheReference(t *testing.T) { matchReference(t, 8000, 32000) }
