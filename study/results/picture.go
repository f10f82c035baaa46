package results

import "github.com/shoal-rl/shoal/figure"

// AgentPictures show what one agent's first few seeds do, at the point that stands
// for it in a market. Seeds are exchangeable, so the first are a fair sample.
type AgentPictures struct {
	Agent    string    `json:"agent"`
	Market   int       `json:"market"`
	Point    int       `json:"point"`
	Pictures []Picture `json:"pictures"`
}

// A Picture is one of those that an environment declares, drawn for some seeds of one agent.
type Picture struct {
	Title   string          `json:"title"`
	Caption string          `json:"caption,omitempty"` // how to read it
	Test    string          `json:"test,omitempty"`    // set if it was drawn from that test's paths
	Seeds   []int           `json:"seeds"`
	Figures []figure.Figure `json:"figures"` // one for each seed
}
