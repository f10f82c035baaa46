package report

import (
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/figure"
	"github.com/shoal-rl/shoal/study/results"
)

const maxPicturePanels = 12 // in one block

// An agentPicture is one of an environment's pictures, with the agent that it shows.
type agentPicture struct {
	results.Picture
	entry
}

// pictureSections has a section for each title among the pictures that the environments drew.
func (v *view) pictureSections() []section {
	var titles []string
	for _, r := range v.runs {
		for _, agent := range r.Pictures {
			for _, p := range agent.Pictures {
				titles = union(titles, p.Title)
			}
		}
	}
	var sections []section
	for i, title := range titles {
		sections = append(sections, section{fmt.Sprintf("picture%d", i+1), title, func(yield func(block) bool) { v.pictures(title, yield) }})
	}
	return sections
}

// pictures yields a panel for each agent that has a picture of the title. A market's panels share their scales.
func (v *view) pictures(title string, yield func(block) bool) {
	for _, m := range v.markets {
		all, notes := firstFew(m.pictures(title))
		scales := newPictureScales(all)
		for group := range slices.Chunk(all, maxPicturePanels) {
			b := block{Heading: m.label, Notes: notes, Caption: group[0].Caption}
			for _, p := range group {
				if p.Figures[0].Map != nil {
					scales.addMap(&b, p)
				} else {
					scales.addPanes(&b, p, maxPoints/len(group))
				}
			}
			if len(all) > 1 {
				b.explain("The scales are shared.")
			}
			if !yield(b) {
				return
			}
		}
	}
}

// pictures returns those of the title that have something to draw.
func (m *market) pictures(title string) (found []agentPicture) {
	for _, e := range m.entries {
		at := slices.IndexFunc(e.run.Pictures, func(p results.AgentPictures) bool { return p.Agent == e.agent.Name && p.Market == e.market })
		if at < 0 {
			continue
		}
		for _, p := range e.run.Pictures[at].Pictures {
			if p.Title == title && len(p.Figures) > 0 && (p.Figures[0].Map == nil || p.Figures[0].Map.Drawable()) {
				found = append(found, agentPicture{p, e})
			}
		}
	}
	return found
}

// origin says which seeds and which test a picture was drawn from.
func (p agentPicture) origin() string {
	text := plural(p.run.Record.Seeds, "seed")
	if len(p.Seeds) == 1 {
		text = fmt.Sprintf("seed %d", p.Seeds[0])
	} else if len(p.Seeds) < p.run.Record.Seeds {
		text = count(len(p.Seeds)) + " of " + text
	}
	if p.Test != "" {
		text += ", test “" + p.Test + "”"
	}
	return text
}

// pictureScales give the axes, colours and dashes one meaning in the panels of all agents.
type pictureScales struct {
	x map[string][]float64 // the extent of each horizontal axis, by its label
	y map[paneID][]float64

	// A name's place in its list picks its colour or its dashes.
	choices, labels, references []string
}

type paneID struct {
	index int
	label string
}

func newPictureScales(pictures []agentPicture) *pictureScales {
	s := &pictureScales{x: map[string][]float64{}, y: map[paneID][]float64{}}
	for _, p := range pictures {
		for _, f := range p.Figures {
			s.coverMap(f)
			s.coverPanes(f)
		}
	}
	return s
}

// checkPictures reports a malformed figure, since an environment's own code made those.
func checkPictures(r *results.Run) error {
	for _, agent := range r.Pictures {
		for _, p := range agent.Pictures {
			if err := figure.Check(p.Figures...); err != nil {
				return fmt.Errorf("the picture %q of %s cannot be drawn: %w", p.Title, agent.Agent, err)
			}
		}
	}
	return nil
}
