package memory

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/supervised"
)

// baseBytes is what a run takes beside its seeds and its results.
const baseBytes = 16 << 20

// Workers returns how many of the wanted workers can train side by side. It is an
// error if the results do not fit, or not even one seed beside them.
func (m Memory) Workers(c *study.Config, wanted int) (int, error) {
	points := c.Points
	if len(points) == 0 {
		points = []*study.Config{c}
	}
	fixed := baseBytes + resultBytes(c)
	room := m.usable() - fixed
	if room < 0 {
		return 0, fmt.Errorf("seeds: a run with %s rows of results needs about %s of memory, and there is %s; "+
			"use fewer seeds, tests, points of the grid or curves.points, or allow more", humanize.Comma(resultRows(c)), needed(fixed), m)
	}
	measured := map[string]bool{}
	for _, point := range slices.Concat(points, c.Drawn()) {
		for _, a := range point.Agents {
			key := shapes(point.Env, point.Data, a.Algorithm, a.Model, a.Keys)
			for _, rival := range algos.RivalsOf(a.Algorithm) {
				key += shapes(rival.Algorithm)
			}
			if measured[key] {
				continue
			}
			measured[key] = true
			bytes, err := seedBytes(point, a)
			if err != nil {
				return 0, fmt.Errorf("agents.%s: %w", a.Name, err)
			}
			if bytes > room {
				return 0, fmt.Errorf("agents.%s: one seed needs about %s of memory, and there is %s; "+
					"make its hidden, replay, batch, envs or horizon smaller (shoal describe shows the sizes), or allow more",
					a.Name, needed(bytes+fixed), m)
			}
			wanted = int(min(int64(wanted), room/max(bytes, 1)))
		}
	}
	return wanted, nil
}

// seedBytes counts a seed's state twice, since a checkpoint copies it.
func seedBytes(c *study.Config, a study.Agent) (int64, error) {
	var training *algos.Training
	if a.Model != nil {
		training = supervised.NewFit(a.Model, c.Data).Training
	} else {
		training = a.Algorithm.Plan(a.View(c.Env)).Training
	}
	if training == nil {
		return 0, nil
	}
	bytes, err := cpu.Memory(training.Module)
	return 2 * bytes, err
}

// shapes identifies the settings that can change a seed's size. It leaves out real numbers,
// so that a grid over rates is measured once.
func shapes(sections ...any) string {
	var key strings.Builder
	for _, section := range sections {
		if section == nil {
			continue
		}
		fmt.Fprintf(&key, "%T", section)
		for _, k := range settings.Keys(section) {
			if !k.IsFloat() {
				fmt.Fprintf(&key, "%q", k.Value())
			}
		}
	}
	return key.String()
}
