package supervised

import (
	"testing"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/models"
)

// No linear model explains more than 25% of this target.
func TestEveryNetworkFindsWhatALineCannot(t *testing.T) {
	task := &Regression{1, 4000, 5000}
	for _, kind := range models.Kinds() {
		model := mlp(func(n *MLP) {
			n.Network, n.Hidden, n.Window, n.Activation, n.Dropout = kind.Name, []int{16, 16}, 2, "gelu", 0.05
			n.Method, n.Schedule, n.Epochs, n.Residual = "adam", "linear", 25, true
			if kind.Name == "conv" {
				n.Kernel = 2
			}
		})
		if err := model.Check(task.Spec()); err != nil {
			t.Fatal(err)
		}
		if r2 := scores(t, cpu.New(1), model, task, 1)[0]; r2 < 35 {
			t.Errorf("%s explains %.1f%%", kind.Name, r2)
		}
	}
}
