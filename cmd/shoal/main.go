// Command shoal trains and tests reinforcement learners over many seeds.
//
//	shoal run STUDY.yaml [--seeds N] [--out DIR] [--device auto|cpu|cuda|gorgonia] [--workers N] [--set KEY=VALUE]...
package main

import (
	"os"

	"github.com/shoal-rl/shoal/cli"
)

func main() { os.Exit(cli.Main()) }
