package envs

import "github.com/shoal-rl/shoal/graph"

// A client is the device's side of a vector whose environment is plain Go. It calls a [server].
//
// For each episode, a step sends the action and then a 1 if the time limit is reached. It gets
// back the values that [plain.valueNames] lists, the observation that the step led to, and the
// first observation of the next episode.
type client struct {
	*plain
	vector  *Vector
	service *graph.Service
	first   State // of the episodes that the latest step started
}

// The values of a step start with these. The Info follows, and then a market's trade.
const (
	rewardColumn = iota
	terminatedColumn
	truncatedColumn
	infoColumn
)

// valueNames names the values of a step, for errors.
func (p *plain) valueNames() []string {
	names := []string{rewardColumn: "reward", terminatedColumn: "Terminated", truncatedColumn: "Truncated"}
	for _, name := range p.spec.Info {
		names = append(names, "Info "+name)
	}
	return append(names, p.tradeNames()...)
}

func newClient(m *graph.Module, v *Vector) *client {
	service := m.Service(v.name, func(seeds []int) (graph.Host, error) { return openServer(v, seeds) })
	return &client{plain: v.spec.plain, vector: v, service: service}
}

func clientOf(b *graph.Block, n Noise) *client {
	own, ok := n.(noise)
	if !ok || own.vector.client == nil {
		b.Failf("an environment that embeds envs.Plain needs the Spec that Simulate returns, and the Noise that shoal hands over")
	}
	return own.vector.client
}

func (c *client) reset(b *graph.Block, purpose string) State {
	if purpose == restart {
		return c.first
	}
	rows := b.Call(c.service, "reset", nil, []int{c.vector.size, len(Columns(c.spec.Features))})[0]
	return c.state(rows, 0)
}

func (c *client) step(action graph.Expr) Transition {
	b, v := action.Block(), c.vector
	values, observed := len(c.valueNames()), len(Columns(c.spec.Features))
	actions := c.spec.ActionRows(action).Broadcast(v.size, c.spec.ActionWidth())
	moves := graph.Concat(1, actions, v.last(b).Unsqueeze())
	rows := b.Call(c.service, "step", []graph.Expr{moves}, []int{v.size, values + 2*observed})[0]
	c.first = c.state(rows, values+observed)

	t := Transition{Next: c.state(rows, values), Reward: rows.Column(rewardColumn), Info: Info{}}
	if v.spec.Terminates {
		t.Terminated = rows.Column(terminatedColumn)
	}
	if v.spec.Limit > 0 {
		t.Truncated = rows.Column(truncatedColumn)
	}
	for i, name := range c.spec.Info {
		t.Info[name] = rows.Column(infoColumn + i)
	}
	t.Trade = c.trade(rows, infoColumn+len(c.spec.Info))
	return t
}

// state reads an observation that starts at some column.
func (c *client) state(rows graph.Expr, column int) (s State) {
	for _, f := range c.spec.Features {
		if f.Width == 0 {
			s = append(s, rows.Column(column))
		} else {
			s = append(s, rows.Slice(-1, column, column+f.Width))
		}
		column += max(1, f.Width)
	}
	return s
}
