package algos

import (
	"context"
	"time"

	"github.com/shoal-rl/shoal/graph"
)

// A pacer runs a program in chunks that grow until one takes about a tenth of a
// second: long beside a kernel launch, and short for someone who pressed Ctrl-C.
// Results do not depend on where the chunks end.
type pacer struct {
	total  int                 // runs in all, for shares
	report func(share float64) // may be nil
	// pause, unless nil, is called before each chunk, or instead of it when stopping.
	pause       func(done int, stopping bool) error
	done, chunk int
}

func (p *pacer) repeat(ctx context.Context, session graph.Session, program *graph.Program, times int) error {
	const target = 100 * time.Millisecond
	for times > 0 {
		stop := ctx.Err()
		if p.pause != nil {
			if err := p.pause(p.done, stop != nil); err != nil {
				return err
			}
		}
		if stop != nil {
			return stop
		}
		chunk, began := min(max(p.chunk, 1), times), time.Now()
		if err := session.Run(program, chunk); err != nil {
			return err
		}
		growth := min(8, float64(target)/float64(max(time.Since(began), 1)))
		if p.report != nil {
			p.report(float64(chunk) / float64(p.total))
		}
		times, p.done, p.chunk = times-chunk, p.done+chunk, int(growth*float64(chunk))
	}
	return nil
}
