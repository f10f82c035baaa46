package results

// AgentPictures show what one agent's first few seeds do, at the point that stands
// for it in a market. Seeds are exchangeable, so the first are a fair sample.
type AgentPictures struct {
	Agent   string      `json:"agent"`
	Market  int         `json:"market"`
	Point   int         `json:"point"`
	Maps    []PolicyMap `json:"maps,omitempty"`    // none if the policy sees more than spread and position
	Episode *Episode    `json:"episode,omitempty"` // of the first seed that did not fail
}

// A PolicyMap is one seed's greedy policy, on an even grid of spreads.
type PolicyMap struct {
	Seed int     `json:"seed"`
	From float64 `json:"from"` // the first spread
	To   float64 `json:"to"`   // the last
	// Next is the position taken (−1, 0 or 1), by the position held (short, flat,
	// long) and then by spread.
	Next [3][]int8 `json:"next"`
}

// Spread returns the spread of column i.
func (m *PolicyMap) Spread(i int) float64 {
	return m.From + (m.To-m.From)*float64(i)/float64(len(m.Next[0])-1)
}

// An Episode is the start of one seed's path in the first test, day by day.
type Episode struct {
	Seed     int       `json:"seed"`
	Test     string    `json:"test"`
	Price    []float32 `json:"price"`    // that the agent saw
	Position []float32 `json:"position"` // that it then took
	PnL      []float32 `json:"pnl"`      // so far, after costs
}
