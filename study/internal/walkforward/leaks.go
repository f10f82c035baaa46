package walkforward

import (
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
	for _, found := range m.Panel.Leaks(shared) {
		leak := results.Leak{
			Market: c.run.Record.Points[point].Market, Agent: c.run.Record.Agents[agent].Name,
			Feature: found.Feature, Lead: found.Lead, Correlation: found.Correlation,
		}
		if !slices.Contains(c.design.Leaks, leak) {
			c.design.Leaks = append(c.design.Leaks, leak)
		}
	}
}

// featurePairs pairs each agent that has features of its own with the first of its kind that has fewer
// of them and no others, so that a verdict says whether the further ones help.
func featurePairs(p protocol.Point) (pairs [][2]string) {
	features := func(a protocol.Agent) []string {
		if keys, ok := a.Keys.(*history.AgentKeys); ok {
			return keys.Features
		}
		return nil
	}
	for _, a := range p.Agents {
		hasFewer := func(other protocol.Agent) bool {
			lacked := func(feature string) bool { return !slices.Contains(features(a), feature) }
			return other.Kind() == a.Kind() && len(features(other)) < len(features(a)) && !slices.ContainsFunc(features(other), lacked)
		}
		if other := slices.IndexFunc(p.Agents, hasFewer); other >= 0 {
			pairs = append(pairs, [2]string{a.Name, p.Agents[other].Name})
		}
	}
	return pairs
}
