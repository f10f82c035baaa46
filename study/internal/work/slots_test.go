package work

import (
	"testing"
	"testing/synctest"

	"github.com/shoal-rl/shoal/graph"
)

// cards is an executor whose workers each take three sessions.
type cards struct{ graph.Executor }

func (cards) Sessions() int { return 3 }

// later takes a slot in the background. The slot is nil until there is one.
func later(s *slots, task int, share float64) (taken **slot) {
	taken = new(*slot)
	go func() { *taken = s.take(task, share) }()
	synctest.Wait()
	return taken
}

func TestWavesShareACardWhileTheyFit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSlots(cards{graph.Reference(2)})
		first, second, third := s.take(0, 0.6), s.take(0, 0.5), s.take(1, 0.5)
		if first.worker != 0 || second.worker != 1 || third.worker != 1 {
			t.Errorf("the waves are on the workers %d, %d and %d", first.worker, second.worker, third.worker)
		}
		large := later(s, 2, 0.5)
		if *large != nil {
			t.Fatal("a card was given more than a full wave")
		}
		second.release()
		if synctest.Wait(); *large == nil || (*large).worker != 1 {
			t.Errorf("once there was room the wave got %+v", *large)
		}
	})
}

func TestACoreTakesOneWaveAndTheEarliestTaskFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSlots(graph.Reference(1))
		running := s.take(0, 0.1)
		late, early := later(s, 2, 0.1), later(s, 1, 0.1)
		running.release()
		if synctest.Wait(); *early == nil || *late != nil {
			t.Fatalf("the earlier task has %+v, and the later %+v", *early, *late)
		}
		(*early).release()
	})
}

func TestAWaveThatRanOutOfMemoryWaitsToBeAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSlots(cards{graph.Reference(1)})
		failed, other := s.take(0, 0.1), s.take(1, 0.1)
		swapped := false
		go func() { swapped = failed.takeAlone(0) }()
		if synctest.Wait(); swapped {
			t.Fatal("it went on beside another wave")
		}
		other.release()
		if synctest.Wait(); !swapped || failed.takeAlone(0) {
			t.Error("it should be alone now, and know that")
		}
	})
}
