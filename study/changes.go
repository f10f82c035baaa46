package study

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shoal-rl/shoal/study/results"
)

// changes lists the keys that now have none of their earlier values. A study that
// only gains or loses agents, tests or values of a grid has no such key.
func changes(before, now map[string]results.Values) (list []string) {
	for _, key := range slices.Sorted(maps.Keys(now)) {
		kind := key[:strings.LastIndex(key, ".")+1] + "kind"
		wasThere := func(value string) bool { return slices.Contains(before[key], value) }
		switch {
		case before[key] == nil && before[kind] == nil: // a new agent or test
		case key != kind && !slices.Equal(before[kind], now[kind]): // the change of kind is listed in its place
		case followsEnv(key, before) && followsEnv(key, now): // the change under env is listed in its place
		case !followsEnv(key, now) && slices.ContainsFunc(now[key], wasThere): // a grid has gained or lost values
		default:
			list = append(list, fmt.Sprintf("%s is %s there and %s here", key, before[key], now[key]))
		}
	}
	return append(list, droppedStarts(before, now)...)
}

// followsEnv reports whether a key is a test's, and has the same values as under env.
func followsEnv(key string, all map[string]results.Values) bool {
	at := strings.LastIndex(key, ".env.")
	return strings.HasPrefix(key, "tests.") && at >= 0 && slices.Equal(all[key], all[key[at+1:]])
}

// dropped lists the seeds, agents, tests and values that finished results have and a study lacks.
func dropped(finished, now *results.Record) (list []string) {
	switch {
	case finished.Seeds > now.Seeds:
		list = append(list, fmt.Sprintf("seeds is %d there and %d here", finished.Seeds, now.Seeds))
	case finished.Seeds > 0 && (finished.FirstSeed < now.FirstSeed || finished.LastSeed() > now.LastSeed()):
		list = append(list, fmt.Sprintf("the seeds are %d to %d there and %d to %d here",
			finished.FirstSeed, finished.LastSeed(), now.FirstSeed, now.LastSeed()))
	}
	for _, agent := range finished.Agents {
		if now.Settings["agents."+agent.Name+".kind"] == nil {
			list = append(list, "the agent "+agent.Name+" is missing here")
		}
	}
	for _, test := range finished.Tests {
		if key := "tests." + test + ".steps"; finished.Settings[key] != nil && now.Settings[key] == nil {
			list = append(list, "the test "+test+" is missing here")
		}
	}
	for _, key := range slices.Sorted(maps.Keys(finished.Settings)) {
		before, values := finished.Settings[key], now.Settings[key]
		if followsEnv(key, finished.Settings) && followsEnv(key, now.Settings) {
			continue
		}
		if values != nil && slices.ContainsFunc(before, func(v string) bool { return !slices.Contains(values, v) }) {
			list = append(list, fmt.Sprintf("%s is %s there and %s here", key, before, values))
		}
	}
	return list
}

// listed joins the first few of some phrases.
func listed(differences []string) string {
	const most = 5
	if len(differences) > most {
		differences = append(differences[:most], fmt.Sprintf("and %d more", len(differences)-most))
	}
	return strings.Join(differences, "; ")
}
