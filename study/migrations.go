package study

import "github.com/shoal-rl/shoal/envs"

// A migration is a key whose default does not do what shoal did before it had the key.
// It applies in a run folder that was begun without the key.
type migration struct {
	key string
	old string // the value that does what shoal did, as a config would give it
	// owns reports whether a key of that name in these settings is shoal's, and not a user's own.
	owns func(settings any) bool
	// matters reports whether the default would give other answers with these settings.
	// Where it does not, an old study goes on with the old value.
	matters func(settings any) bool
}

// migrations has the keys that formats 2 and 3 added.
var migrations = []migration{
	{key: "free_close", old: "true", owns: isEnv, matters: tradesInEpisodes},
	{key: "reader", old: "first", owns: readsPrices, matters: readsOtherBars},
	{key: "bad_prices", old: "keep", owns: readsPrices, matters: readsOtherBars},
	{key: "splits", old: "keep", owns: readsPrices, matters: readsOtherBars},
	{key: "scaling", old: "plain", owns: readsPrices, matters: hasOutliers},
	{key: "units", old: "price", owns: tradesPrices, matters: always},
	{key: "centre", old: "fixed", owns: tradesPrices, matters: always},
	{key: "horizons", old: "[]", owns: tradesPrices, matters: always},
	{key: "early_stopping", old: "false", owns: tradesPrices, matters: always},
	{key: "carry_positions", old: "false", owns: tradesPrices, matters: always},
	{key: "one_hot", old: "true", owns: hasOneHotKey, matters: never},
}

func hasOneHotKey(s any) bool {
	_, ok := s.(interface{ ShowsOneHot() bool })
	return ok
}

// never is for a key that changes how a task is shown to agents, and not the task or what its scores mean.
func never(any) bool { return false }

func always(any) bool { return true }

func tradesPrices(s any) bool { return isEnv(s) && readsPrices(s) }

func isEnv(s any) bool {
	_, ok := s.(envs.Env)
	return ok
}

// A priceReader is an environment or a task that reads price files.
type priceReader interface{ ReadsAsAtFirst() bool }

func readsPrices(s any) bool {
	_, ok := s.(priceReader)
	return ok
}

func tradesInEpisodes(env any) bool {
	spec := env.(envs.Env).Spec()
	return spec.Market && spec.Ends()
}

func readsOtherBars(reader any) bool { return !reader.(priceReader).ReadsAsAtFirst() }

// hasOutliers is also true where the bars are now read otherwise, since the old ones may have had some.
func hasOutliers(s any) bool {
	prices, ok := s.(interface {
		Check() error
		HasOutliers() bool
	})
	if !ok || prices.Check() != nil { // Check reads the files, which in a grid only the points have done
		return false
	}
	return prices.HasOutliers() || readsOtherBars(s)
}
