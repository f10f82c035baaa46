package cli

import (
	"fmt"
	"io"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/cuda"
	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/memory"
)

// A device is an executor with the reason for choosing it.
type device struct {
	executor graph.Executor
	reason   string
	close    func() error
}

func (d device) String() string {
	return fmt.Sprintf("device: %s, %s; %s", d.executor.Name(), count(d.executor.Workers(), "worker"), d.reason)
}

// fitMemory refuses a study of which no seed fits, and lowers its workers to those that do.
func fitMemory(log io.Writer, c *study.Config) error {
	limit := memory.Available()
	workers, err := limit.Workers(c, c.Place.Cores())
	if err != nil {
		return err
	}
	if workers < c.Place.Cores() {
		fmt.Fprintf(log, "memory: %s has room for %s\n", limit, count(workers, "worker"))
		c.Place.Workers = workers
	}
	limit.Enforce()
	return nil
}

// openDevice never falls back to another precision, whose results could not stand beside those asked for.
func openDevice(place study.Place, precision graph.Precision) (device, error) {
	workers := place.Cores()
	d := device{reason: "as asked", close: func() error { return nil }}
	if place.Device == "cpu" || place.Device == "gorgonia" {
		if precision != graph.Float32 {
			return device{}, fmt.Errorf("precision: %s needs a GPU, and the device is %s; allowed there: float32", precision, place.Device)
		}
		d.executor = cpu.New(workers)
		if place.Device == "gorgonia" {
			d.executor = graph.Reference(workers)
		}
		return d, nil
	}

	gpu, err := cuda.OpenAt(precision)
	switch {
	case err != nil && place.Device == "cuda":
		return device{}, failure{fmt.Errorf("--device cuda: %w", err)}
	case err != nil && precision != graph.Float32:
		err = fmt.Errorf("precision: %s needs a GPU, and there is none to use: %w; or set precision to float32", precision, err)
		return device{}, failure{err}
	case err != nil:
		d.executor = cpu.New(workers)
		d.reason = "no GPU is used: " + err.Error()
	default:
		d.executor, d.close = gpu, gpu.Close
		if place.Device != "cuda" {
			d.reason = "a GPU was found"
		}
		for _, why := range gpu.PassedOver {
			d.reason += "; " + why.Error()
		}
	}
	return d, nil
}
