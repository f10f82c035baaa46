package memo

import (
	"slices"
	"sync"
	"sync/atomic"
	"testing"
)

func TestEachArgumentIsComputedOnceUntilTheLimit(t *testing.T) {
	var computed []int
	square := Func(2, func(x int) int {
		computed = append(computed, x)
		return x * x
	})
	for _, x := range []int{2, 3, 2, 3, 4, 4, 2} {
		if got := square(x); got != x*x {
			t.Errorf("the square of %d is %d", x, got)
		}
	}
	if want := []int{2, 3, 4, 2}; !slices.Equal(computed, want) {
		t.Errorf("it computed %v; want %v", computed, want)
	}
}

func TestCallersShareOneComputationAndDoNotWaitForOthers(t *testing.T) {
	var (
		calls            atomic.Int32
		callers, running sync.WaitGroup
	)
	running.Add(2)
	f := Func(2, func(x int) int {
		calls.Add(1)
		running.Done()
		running.Wait() // until both arguments are under way
		return x
	})
	for i := range 8 {
		callers.Go(func() { f(i % 2) })
	}
	callers.Wait()
	if calls.Load() != 2 {
		t.Errorf("two arguments took %d calls", calls.Load())
	}
}
