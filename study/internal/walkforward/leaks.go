package walkforward

import (
	"path/filepath"
	"slices"

	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/study/internal/protocol"
	"github.com/shoal-rl/shoal/study/results"
)

// Leaks lists the features of each market that were likely made from later prices.
// It also serves a supervised study, whose task may read price files.
func Leaks(s *protocol.Study, record *results.Record) (leaks []results.Leak) {
	found := map[*history.Panel][]history.Leak{} // markets may share a panel
	markets := 0
	for i, point := range record.Points {
		source, ok := s.Points[i].Subject().(interface {
			ReadAssets() (*history.Panel, error)
		})
		if !ok || point.Market < markets {
			continue
		}
		markets++
		panel, err := source.ReadAssets()
		if err != nil { // validation has reported it
			continue
		}
		if _, ok := found[panel]; !ok {
			found[panel] = panel.Leaks(0)
		}
		for _, leak := range found[panel] {
			leaks = append(leaks, results.Leak{Market: point.Market, Feature: leak.Feature, Lead: leak.Lead, Correlation: leak.Correlation})
		}
	}
	return leaks
}

// addOwnLeaks adds those among an agent's own features, at any point of a market.
func (c *collector) addOwnLeaks(agent, point int, m *history.Market) {
	shared := len(pricesOf(c.study.Points[point]).Panel().Assets[0].Features)
	for _, found := range m.Leaks(shared) {
		leak := results.Leak{
			Market: c.run.Record.Points[point].Market, Agent: c.run.Record.Agents[agent].Name,
			Feature: found.Feature, Lead: found.Lead, Correlation: found.Correlation,
		}
		if !slices.Contains(c.design.Leaks, leak) {
			c.design.Leaks = append(c.design.Leaks, leak)
		}
	}
}

// featurePairs pairs each agent that has features of its own with one that lacks them, so that a verdict says whether they help.
func featurePairs(p protocol.Point) (pairs [][2]string) {
	for agent, a := range p.Agents {
		if _, without := ownFeatures(p, agent); without != "" {
			pairs = append(pairs, [2]string{a.Name, without})
		}
	}
	return pairs
}

// ownFeatures finds the first agent of the same kind that has fewer of an agent's features and no others.
// It returns the names of those that it lacks, and its own.
func ownFeatures(p protocol.Point, agent int) (further []string, without string) {
	features := func(a protocol.Agent) []string {
		if keys, ok := a.Keys.(*history.AgentKeys); ok {
			return keys.Features
		}
		return nil
	}
	lacks := func(a protocol.Agent, wanted []string) (names []string) {
		for _, feature := range wanted {
			if !slices.Contains(features(a), feature) {
				names = append(names, filepath.Base(feature))
			}
		}
		return names
	}
	a := p.Agents[agent]
	for _, other := range p.Agents {
		further = lacks(other, features(a))
		if other.Kind() == a.Kind() && further != nil && lacks(a, features(other)) == nil {
			return further, other.Name
		}
	}
	return nil, ""
}
