// Package figure describes pictures as plain data. An environment draws a [Figure] of a
// policy, a run folder keeps it, and the report renders it without knowing the environment.
package figure

// A Figure shows one seed of one agent. It has either Panes or a Map.
type Figure struct {
	X     string `json:"x"` // the label of the horizontal axis, with its unit
	Panes []Pane `json:"panes,omitempty"`
	Map   *Map   `json:"map,omitempty"`
}

// A Pane is one of several plots that are stacked over the same horizontal axis.
type Pane struct {
	Y     string `json:"y"` // the label of the vertical axis, with its unit
	Lines []Line `json:"lines"`
	Ticks Marks  `json:"ticks,omitempty"` // named values, which replace the numbers on the axis
}

// A Line is a series of points.
type Line struct {
	Label string `json:"label,omitempty"` // lines with one label share a style and an entry in the legend
	X     Values `json:"x"`
	Y     Values `json:"y"`
	Style Style  `json:"style,omitempty"`
}

// A Style says what a line stands for, and so how it is drawn.
type Style string

// The styles of a line. With none, it is a curve in the agent's colour.
const (
	Steps     Style = "steps"     // the agent's; each value holds until the next point
	Bars      Style = "bars"      // the agent's; a histogram, with X at the middles of even bins
	Reference Style = "reference" // what the agent is compared with, such as the optimum
	Context   Style = "context"   // what the agent reacts to, such as a price
)

// A Map shows which of a few choices a policy makes along the horizontal axis.
type Map struct {
	From    float64  `json:"from"`
	To      float64  `json:"to"`
	Choices []string `json:"choices"` // the name of each, for the legend
	Y       string   `json:"y"`       // what tells the rows apart
	Rows    []Row    `json:"rows"`    // from the bottom up
}

// A Row of a map has a choice for each of some evenly spaced points, from the map's From to its To.
type Row struct {
	Label   string `json:"label"`
	Choices []int  `json:"choices"`         // positions in the map's Choices
	Marks   Marks  `json:"marks,omitempty"` // where a reference policy changes its choice
}

// A Mark is a labelled place on an axis.
type Mark struct {
	Label string  `json:"label"`
	At    float64 `json:"at"`
}
