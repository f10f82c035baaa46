package testutil

import "github.com/shoal-rl/shoal/internal/settings"

// With returns the defaults of an algorithm or an environment, after a change.
func With[S any](change func(*S)) *S {
	s := new(S)
	settings.SetDefaults(s)
	change(s)
	return s
}
