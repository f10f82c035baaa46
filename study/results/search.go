package results

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"
)

// SearchFile has a row for each point of a search in each round that it reached.
const SearchFile = "search.csv"

// A Search is the choice among the settings that were drawn for one agent. It is made on seeds
// and validation paths of its own, so the run's scores are those of the winner on fresh ones.
type Search struct {
	Agent string `json:"agent"`
	// GridPoints are those that share the search, since they are the same to the agent. Without a grid it is [0].
	GridPoints []int `json:"grid_points"`
	// Fold names the fold of a history that the search is for. It is empty for the search behind the final policies.
	Fold      string        `json:"fold,omitempty"`
	Objective string        `json:"objective"`
	Keys      []SearchedKey `json:"keys"`
	Rounds    []SearchRound `json:"rounds"`
	// Ranking starts with the winner. A point that reached a later round is ahead of one that did not.
	Ranking []Drawn `json:"ranking"`
}

// The edges of a range.
const (
	LowEdge  = "low"
	HighEdge = "high"
)

// A SearchedKey is one of the agent's keys, with its choices or its range of numbers.
type SearchedKey struct {
	Name   string   `json:"name"` // within the agent, such as rate
	Values []string `json:"values,omitempty"`
	Bounds
	Limits []string `json:"limits,omitempty"` // the edges beyond which the key allows no value

	// Importance is the share of the variance of the first round's ranks that the key explains alone.
	Importance Number `json:"importance"`
	Mattered   bool   `json:"mattered"`       // whether that share is clearly above 0
	Edge       string `json:"edge,omitempty"` // at which the winner lies, if at either
}

// A SearchRound trains some points on some seeds, for a share of the agent's steps.
type SearchRound struct {
	Points    int     `json:"points"`
	Seeds     int     `json:"seeds"`
	FirstSeed int     `json:"first_seed"`
	Share     float64 `json:"share_of_steps"`
}

// Drawn is one point of a search.
type Drawn struct {
	Number int      `json:"number"`
	Values []string `json:"values"` // by key
	// Places says where each value lies in its range: from 0 to 1 on the range's scale, or at which index of its choices.
	Places []float64    `json:"places"`
	Scores []RoundScore `json:"scores"` // one for each round that it reached
}

// A RoundScore is one point's result in one round.
type RoundScore struct {
	Validation Number `json:"validation"` // the seed mean of the objective
	Failed     int    `json:"failed"`     // seeds
	Steps      int    `json:"steps"`      // of training, for each seed
}

// Last is the point's score in the last round that it reached.
func (d Drawn) Last() RoundScore { return d.Scores[len(d.Scores)-1] }

// Winner is the point that the run's scores are of.
func (s *Search) Winner() Drawn { return s.Ranking[0] }

// Describe gives a point's values, as in "rate 0.01, gamma 0.9".
func (s *Search) Describe(point Drawn) string {
	var parts []string
	for i, key := range s.Keys {
		parts = append(parts, key.Name+" "+point.Values[i])
	}
	return JoinLabels(parts...)
}

// Steps counts the steps of training in all rounds, over all points and seeds.
func (s *Search) Steps() (steps int) {
	for _, point := range s.Ranking {
		for round, score := range point.Scores {
			steps += score.Steps * s.Rounds[round].Seeds
		}
	}
	return steps
}

// SearchOf returns the search that chose an agent's final settings at a point of the grid, or nil.
func (r *Record) SearchOf(agent string, point int) *Search {
	return find(r.Searches, func(s Search) bool {
		return s.Agent == agent && s.Fold == "" && slices.Contains(s.GridPoints, point)
	})
}

// SearchLabel says which points of the grid a search is for, unless that is all, and which fold.
func (r *Record) SearchLabel(s *Search) string {
	if len(s.GridPoints) == len(r.Points) {
		return s.Fold
	}
	return JoinLabels(r.TrainingLabel(s.GridPoints[0], s.Agent), s.Fold)
}

// WriteSearches writes search.csv: by search, then rank, then round.
func (r *Run) WriteSearches(w io.Writer) error {
	var keys []string
	for _, s := range r.Record.Searches {
		for _, key := range s.Keys {
			if !slices.Contains(keys, key.Name) {
				keys = append(keys, key.Name)
			}
		}
	}
	out := csv.NewWriter(w)
	header := []string{"agent", "point", "fold", "drawn", "rank", "round", "last", "steps", "seeds", "failed", "validation", "chosen"}
	_ = out.Write(append(header, keys...)) // the writer keeps its first error
	for _, s := range r.Record.Searches {
		for rank, point := range s.Ranking {
			values := make([]string, len(keys))
			for i, key := range s.Keys {
				values[slices.Index(keys, key.Name)] = settingText(point.Values[i])
			}
			for round := range point.Scores {
				_ = out.Write(append(s.fields(rank, round), values...))
			}
		}
	}
	out.Flush()
	return out.Error()
}

// fields returns a row of search.csv, up to the searched keys.
func (s *Search) fields(rank, round int) []string {
	point := s.Ranking[rank]
	score, last := point.Scores[round], round == len(point.Scores)-1
	validation := ""
	if score.Validation.Known() {
		validation = strconv.FormatFloat(float64(score.Validation), 'f', -1, 32)
	}
	return []string{
		AsText(s.Agent), strconv.Itoa(s.GridPoints[0]), s.Fold, strconv.Itoa(point.Number), strconv.Itoa(rank + 1),
		strconv.Itoa(round + 1), strconv.FormatBool(last), strconv.Itoa(score.Steps), strconv.Itoa(s.Rounds[round].Seeds),
		strconv.Itoa(score.Failed), validation, strconv.FormatBool(rank == 0 && last),
	}
}
