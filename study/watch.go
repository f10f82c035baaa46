package study

import (
	"fmt"

	"github.com/shoal-rl/shoal/study/results"
)

// Watch has [Folder.Run] report what a training has found so far, whenever there is more, but at most
// twice a second. Calls do not overlap each other. Watching changes no result.
func (f *Folder) Watch(see func(results.Interim)) { f.watch = see }

// WatchSolving has [Folder.Run] report how many markets it has solved, from none up to all those whose
// optima the folder lacked. That comes before the agents' work, but after a search. Calls do not overlap.
func (f *Folder) WatchSolving(see func(solved, all int)) { f.solving = see }

// Unfinished is the error for a run that has seeds left, with what its folder holds so far.
type Unfinished struct {
	results.Unfinished
	dir, advice string
}

func (u *Unfinished) Error() string { return fmt.Sprintf("%s is not finished: %s", u.dir, u.advice) }

func newUnfinished(dir string, m *manifest, s *Status) *Unfinished {
	u := &Unfinished{results.Unfinished{Name: s.Config.Name, Config: m.Config, Seeds: s.Config.Seeds, Found: s.found}, dir, s.Advice()}
	for i, c := range s.Agents {
		u.Agents = append(u.Agents, results.AgentCount{
			Agent: s.Config.Agents[i].Name, Done: c.Done, Failed: c.Failed, Begun: c.Begun, Left: c.Left,
		})
	}
	return u
}
