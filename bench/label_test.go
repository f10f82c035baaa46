//go:build linux

package main

import "testing"

func TestALabelHasThePartsOfItsName(t *testing.T) {
	for name, want := range map[string]label{
		"tabular":               {kind: "tabular"},
		"a2c-64":                {kind: "a2c", width: 64},
		"ppo-gru-32":            {kind: "ppo", variant: "gru", width: 32},
		"ppo-envs4-64":          {kind: "ppo", envs: 4, width: 64},
		"ppo-cartpole-envs1-64": {kind: "ppo", variant: "cartpole", envs: 1, width: 64},
	} {
		if got, err := parseLabel(name); err != nil || got != want || got.name() != name {
			t.Errorf("%s gave %+v, named %s, and the error %v; want %+v", name, got, got.name(), err, want)
		}
	}
}

func TestOtherNamesAreRefused(t *testing.T) {
	for _, name := range []string{"ppo-64-gru", "ppo-0", "ppo-cartpole-envs0-64", "64"} {
		if got, err := parseLabel(name); err == nil {
			t.Errorf("%s gave %+v", name, got)
		}
	}
}
