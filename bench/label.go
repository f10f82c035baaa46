//go:build linux

package main

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A label is what a config's name says of it. The name is KIND[-VARIANT][-envsN][-WIDTH],
// as in tabular, dqn-64, ppo-gru-32 and ppo-cartpole-envs4-64.
type label struct {
	kind    string // of the learner
	variant string // a word that tells workloads of one kind apart
	envs    int    // 0 unless the workload is part of a sweep, and so has no peer
	width   int    // 0 without a network
}

var labelPattern = regexp.MustCompile(`^([a-z][a-z0-9]*)(?:-([a-z]+))?(?:-envs([1-9]\d*))?(?:-([1-9]\d*))?$`)

func parseLabel(name string) (label, error) {
	parts := labelPattern.FindStringSubmatch(name)
	if parts == nil {
		return label{}, fmt.Errorf("%s is no name for a workload; allowed: KIND[-VARIANT][-envsN][-WIDTH], as in ppo-gru-32", name)
	}
	// A number that is left out reads as 0.
	envs, _ := strconv.Atoi(parts[3])
	width, _ := strconv.Atoi(parts[4])
	return label{kind: parts[1], variant: parts[2], envs: envs, width: width}, nil
}

// agent is the peer's name for the work.
func (l label) agent() string { return strings.TrimSuffix(l.kind+"-"+l.variant, "-") }

func (l label) name() string {
	name := l.agent()
	if l.envs > 0 {
		name += fmt.Sprint("-envs", l.envs)
	}
	if l.width > 0 {
		name += fmt.Sprint("-", l.width)
	}
	return name
}
