package cli

import (
	"cmp"
	"fmt"
	"runtime"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/study"
)

// A device is an executor with the reason for choosing it.
type device struct {
	graph.Executor
	reason string
	close  func() error
}

func (d device) String() string {
	return fmt.Sprintf("device: %s, %s; %s", d.Name(), count(d.Workers(), "worker"), d.reason)
}

func openDevice(place study.Place) (device, error) {
	if place.Device != "gorgonia" && place.Device != "auto" {
		return device{}, fmt.Errorf("--device %s: this build has the gorgonia executor only", place.Device)
	}
	workers := cmp.Or(place.Workers, runtime.GOMAXPROCS(0))
	return device{graph.Reference(workers), "this build has no other", func() error { return nil }}, nil
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
