package calibrate

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/internal/reversion"
)

// The limits of a screen, whose work grows with its pairs and with their bars.
const (
	MaxAssets   = 500
	maxPairBars = 1e9
)

// mostPairs is how many pairs the study trades. It is fixed, since the number that revert in the whole file is not known in a fold.
const mostPairs = 5

// A Screening is what many assets say about the mean reversion of their pairs.
type Screening struct {
	Panel *history.Panel
	Pairs []reversion.Screened // every pair that was tested, the best first

	prices *history.Prices
}

// Screen reads many assets, and tests all their pairs. Its errors are bad input, and name the flags of shoal fit.
func Screen(p *history.Prices) (*Screening, error) {
	if p.HedgeRatio != 0 {
		return nil, errors.New("--hedge-ratio is for one pair, and each of many has its own; leave it out")
	}
	panel, err := p.ReadAssets()
	if err != nil {
		return nil, err
	}
	s := &Screening{Panel: panel, prices: p}
	switch assets := len(panel.Assets); {
	case assets < 2:
		return nil, fmt.Errorf("%s gives one asset, %s, and a pair needs two; to test it alone, give its file and no --assets",
			p.File, s.Ticker(0))
	case assets > MaxAssets:
		return nil, fmt.Errorf("%s has %d assets, and a screen takes up to %d; list fewer with --assets", p.File, assets, MaxAssets)
	case float64(s.allPairs())*float64(panel.Len()) > maxPairBars:
		return nil, fmt.Errorf("%d pairs of %d bars are over a screen's limit of a billion bars in all; "+
			"list fewer with --assets, or shorten them with --from", s.allPairs(), panel.Len())
	}
	s.Pairs = reversion.Screen(panel.Aligned(0, panel.Len()))
	if len(s.Pairs) == 0 {
		return nil, fmt.Errorf("no two assets of %s share %d bars and leave a spread that moves; give assets of the same period",
			p.File, reversion.MinBars)
	}
	return s, nil
}

// Ticker names an asset by its index.
func (s *Screening) Ticker(asset int) string { return s.Panel.Assets[asset].Price.Name }

func (s *Screening) allPairs() int { return len(s.Panel.Assets) * (len(s.Panel.Assets) - 1) / 2 }

// Untested counts the pairs that share too few bars, or leave no spread.
func (s *Screening) Untested() int { return s.allPairs() - len(s.Pairs) }

// Reverting counts the pairs that revert.
func (s *Screening) Reverting() (count int) {
	for _, pair := range s.Pairs {
		if pair.Reverts {
			count++
		}
	}
	return count
}

// RevertsAlone reports whether an asset reverts with no hedge, in which case it does so with any.
func (s *Screening) RevertsAlone(asset int) bool {
	return reversion.UnitRoot(s.Panel.Assets[asset].Price.Values).Reverts()
}

// Finding says in two lines whether any pair reverts.
func (s *Screening) Finding() string {
	tried := humanize.Comma(int64(len(s.Pairs))) + " " + english.PluralWord(len(s.Pairs), "pair", "")
	if found := s.Reverting(); found > 0 {
		return fmt.Sprintf("Of the %s tried, %d %s, after correcting for their number.\n"+
			"Whether pairs that are picked from the past pay for their costs is for the study to say.",
			tried, found, english.PluralWord(found, "reverts", "revert"))
	}
	return fmt.Sprintf("There is no sign of mean reversion in the %s tried, after correcting for their number.\n"+
		"The best of many pairs of random walks looks good too, so do not trade on this table.", tried)
}

// Name is a name for the study, after its file or folder.
func (s *Screening) Name() string { return cmp.Or(stem(s.prices.File), "assets") + "-pairs" }

const pairsTemplate = `# Each fold picks its pairs from its own training part, and trades them on the bars after it.
# The pairs that shoal fit showed have seen the whole file, so they are not named here.
#
# %s
%sagents:
  - {kind: rule}
  - {kind: ppo}
`

// Study is like [Result.Study].
func (s *Screening) Study(path string) (string, error) {
	env := *s.prices
	if len(env.Assets) == 0 {
		env.Assets = []string{"all"}
	}
	pairs := min(mostPairs, max(1, len(s.Panel.Assets)/4))
	body, err := studyOf(env, path, "trade", "pairs", "pairs", strconv.Itoa(pairs))
	return fmt.Sprintf(pairsTemplate, strings.ReplaceAll(s.Finding(), "\n", "\n# "), body), err
}
