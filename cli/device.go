package cli

import (
	"fmt"
	"io"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/cuda"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/budget"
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

// fitMemory refuses a study of which no seed fits, and lowers its workers to those that do.
func fitMemory(log io.Writer, c *study.Config) error {
	memory := budget.Available()
	workers, err := memory.Workers(c, c.Place.Cores())
	if err != nil {
		return err
	}
	if workers < c.Place.Cores() {
		fmt.Fprintf(log, "memory: %s has room for %s\n", memory, count(workers, "worker"))
		c.Place.Workers = workers
	}
	memory.Enforce()
	return nil
}

func openDevice(place study.Place) (device, error) {
	workers := place.Cores()
	d := device{reason: "as asked", close: func() error { return nil }}
	switch place.Device {
	case "gorgonia":
		d.Executor = graph.Reference(workers)
	case "cpu":
		d.Executor = cpu.New(workers)
	case "cuda":
		gpu, err := cuda.Open()
		if err != nil {
			return device{}, fmt.Errorf("--device cuda: %w", err)
		}
		d.Executor, d.close = gpu, gpu.Close
	default:
		if gpu, err := cuda.Open(); err != nil {
			d.Executor, d.reason = cpu.New(workers), "no GPU is used: "+err.Error()
		} else {
			d.Executor, d.close, d.reason = gpu, gpu.Close, "a GPU was found"
		}
	}
	return d, nil
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
