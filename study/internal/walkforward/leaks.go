package walkforward

import (
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/study/internal/protocol"
	"github.com/shoal-rl/shoal/study/results"
)

// Leaks lists the features of each market that were likely made from later prices.
// It also serves a supervised study, whose task may read price files.
func Leaks(s *protocol.Study, record *results.Record) (leaks []results.Leak) {
	found := map[*history.History][]history.Leak{} // markets may share a history
	markets := 0
	for i, point := range record.Points {
		source, ok := s.Points[i].Subject().(interface {
			Read() (*history.History, error)
		})
		if !ok || point.Market < markets {
			continue
		}
		markets++
		h, err := source.Read()
		if err != nil { // validation has reported it
			continue
		}
		if _, ok := found[h]; !ok {
			found[h] = h.Leaks()
		}
		for _, leak := range found[h] {
			leaks = append(leaks, results.Leak{Market: point.Market, Feature: leak.Feature, Lead: leak.Lead, Correlation: leak.Correlation})
		}
	}
	return leaks
}
