//go:build gpu

package cuda

import (
	"testing"

	"github.com/shoal-rl/shoal/internal/conformance"
	"github.com/shoal-rl/shoal/internal/standin"
)

func TestMain(m *testing.M) { standin.Main(m, standin.Large) }

func TestConformance(t *testing.T) {
	for _, c := range conformance.Cases(20) {
		t.Run(c.Name, func(t *testing.T) {
			e, err := Open()
			if err != nil {t.Fatal(err)}
			defer e.Close()
			if err := c.Check(e); err != nil {
				t.Error(err)
			}
		})
	}
}
