// Package pacing runs a long program in chunks, so that it can report progress, be saved and be cancelled.
package pacing

import (
	"context"
	"time"

	"github.com/shoal-rl/shoal/graph"
)

// A Loop sizes its chunks by [graph.NextChunk]. Results do not depend on where they end.
type Loop struct {
	Total, Done int                 // runs of the program
	Report      func(share float64) // unless nil, is told each further share of Total
	// Pause, unless nil, is called before each chunk, or instead of it when stopping.
	Pause func(done int, stopping bool) error

	chunk int
}

// Repeat runs a program some more times.
func (l *Loop) Repeat(ctx context.Context, session graph.Session, program *graph.Program, times int) error {
	for end := l.Done + times; l.Done < end; {
		stop := ctx.Err()
		if l.Pause != nil {
			if err := l.Pause(l.Done, stop != nil); err != nil {
				return err
			}
		}
		if stop != nil {
			return stop
		}
		if paced, ok := session.(graph.Paced); ok {
			l.chunk = paced.Chunk(program)
		}
		chunk := min(max(l.chunk, 1), end-l.Done)
		began := time.Now()
		if err := session.Run(program, chunk); err != nil {
			return err
		}
		l.chunk = graph.NextChunk(chunk, time.Since(began))
		if l.Report != nil {
			l.Report(float64(chunk) / float64(l.Total))
		}
		l.Done += chunk
	}
	return nil
}
