package algos

import (
	"context"
	"time"

	"github.com/shoal-rl/shoal/graph"
)

// A pacer runs a program in chunks: see [graph.NextChunk]. Results do not depend on
// where the chunks end.
type pacer struct {
	total  int                 // runs in all, for shares
	report func(share float64) // may be nil
	// pause, unless nil, is called before each chunk, or instead of it when stopping.
	pause       func(done int, stopping bool) error
	done, chunk int
}

func (p *pacer) repeat(ctx context.Context, session graph.Session, program *graph.Program, times int) error {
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
		if paced, ok := session.(graph.Paced); ok {
			p.chunk = paced.Chunk(program)
		}
		chunk, began := min(max(p.chunk, 1), times), time.Now()
		if err := session.Run(program, chunk); err != nil {
			return err
		}
		p.chunk = graph.NextChunk(chunk, time.Since(began))
		if p.report != nil {
			p.report(float64(chunk) / float64(p.total))
		}
		times, p.done = times-chunk, p.done+chunk
	}
	return nil
}
