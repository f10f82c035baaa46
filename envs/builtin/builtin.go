// Package builtin is the list of the environments that come with shoal. Importing it registers them.
package builtin

import (
	// Each registers its kinds.
	_ "github.com/shoal-rl/shoal/envs/control"
	_ "github.com/shoal-rl/shoal/envs/dealers"
	_ "github.com/shoal-rl/shoal/envs/dilemma"
	_ "github.com/shoal-rl/shoal/envs/duopoly"
	_ "github.com/shoal-rl/shoal/envs/execution"
	_ "github.com/shoal-rl/shoal/envs/games"
	_ "github.com/shoal-rl/shoal/envs/gymnasium"
	_ "github.com/shoal-rl/shoal/envs/hedging"
	_ "github.com/shoal-rl/shoal/envs/history"
	_ "github.com/shoal-rl/shoal/envs/making"
	_ "github.com/shoal-rl/shoal/envs/portfolio"
	_ "github.com/shoal-rl/shoal/envs/spread"
)

// Default is the kind of environment of a config that names none.
const Default = "ou"
