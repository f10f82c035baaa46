package graph

import (
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/shoal-rl/shoal/graph/ir"
)

// Gorgonia's tensors pass their memory as bare addresses, which the garbage collector does not follow.
func TestTensorsSurviveTheGarbageCollector(t *testing.T) {
	end := time.Now().Add(time.Second)
	var group sync.WaitGroup
	group.Go(func() {
		for time.Now().Before(end) {
			runtime.GC()
		}
	})
	for worker := range 4 {
		group.Go(func() {
			want := Words(slices.Repeat([]float32{float32(worker + 1)}, 6))
			for time.Now().Before(end) {
				if got := wordsOf(valueOf(want, ir.Float, []int{6})); !slices.Equal(got, want) {
					t.Errorf("%v came back as %v", Floats(want), Floats(got))
					return
				}
			}
		})
	}
	group.Wait()
}
