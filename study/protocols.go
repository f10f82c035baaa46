package study

import (
	"slices"

	"github.com/shoal-rl/shoal/study/internal/holdout"
	"github.com/shoal-rl/shoal/study/internal/protocol"
	"github.com/shoal-rl/shoal/study/internal/simulated"
	"github.com/shoal-rl/shoal/study/internal/walkforward"
)

// protocols are the built-in ones. A study follows the first that suits it, and the last suits any.
var protocols = []protocol.Protocol{holdout.Protocol{}, walkforward.Protocol{}, simulated.Protocol{}}

func (c *Config) protocol() protocol.Protocol {
	subject := c.point().Subject()
	return protocols[slices.IndexFunc(protocols, func(p protocol.Protocol) bool { return p.Suits(subject) })]
}

// study is the config as its protocol sees it.
func (c *Config) study() *protocol.Study {
	s := &protocol.Study{Seeds: c.Seeds, Curves: c.Curves, Validation: c.Validation, Extras: c.Extras, Compare: c.Compare}
	s.FirstSeed = c.FirstSeed
	for _, p := range c.points() {
		s.Points = append(s.Points, p.point())
	}
	return s
}

func (c *Config) point() protocol.Point {
	return protocol.Point{Env: c.Env, Data: c.Data, Agents: c.Agents, Tests: c.Tests}
}

// A Size is what one seed of an agent goes through at one point of the grid: its Tests, the Folds that
// it is trained for beside its final training, and the Steps of a test whose actions stay in memory.
type Size = protocol.Size

// Size describes the first point of a study that is valid.
func (c *Config) Size() Size { return c.protocol().Size(c.point()) }
