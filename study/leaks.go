package study

import (
	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/study/results"
)

// leaks lists the features of each market that were likely made from later prices.
func (c *Config) leaks(record *results.Record) (leaks []results.Leak) {
	found := map[*history.History][]history.Leak{} // markets may share a history
	markets := 0
	for i, point := range record.Points {
		source := c.At(i).Source()
		if source == nil || point.Market < markets {
			continue
		}
		markets++
		h, err := source.Read()
		if err != nil { // which the study has reported before it began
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
