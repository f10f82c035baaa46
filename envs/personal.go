package envs

// A Personal environment gives each agent keys beside those of its kind, and may show or pay each something else.
type Personal interface {
	// NewAgentKeys returns a pointer to a struct whose tagged fields are those keys.
	NewAgentKeys() any
	// ForAgent is called after Check, and perhaps often. Its error starts with one of those keys and a colon.
	ForAgent(Viewer) (Env, error)
}

// A Viewer is what a [Personal] environment is told of an agent.
type Viewer struct {
	Kind       string
	IsBaseline bool
	OfKind     any // a baseline's Keys
	Keys       any // those that NewAgentKeys made; nil if the agent has none
}
