package history

import (
	"errors"
	"fmt"

	"github.com/shoal-rl/shoal/envs"
)

func init() {
	envs.Kinds.Register("prices", "A price file, or a pair of them, traded short, flat or long and tested walk-forward.", &Prices{})
}

// Prices is the environment of kind prices. As an [envs.Env] it is what the final policy trains on.
type Prices struct {
	Source
	Terms

	Episode     int     `key:"episode" default:"256" range:"[2, 2e9]" unit:"bars" help:"Length of a training episode, which starts flat at a random bar of the training part."`
	TrainOn     string  `key:"train_on" default:"history" oneof:"history fitted" help:"Whether agents train on the training part itself, or on an ou market that is fitted to it. Tests are on the history either way."`
	BarsPerYear float64 `key:"bars_per_year" default:"0" range:"[0, 1e12]" help:"By which Sharpe ratios and returns are annualised; 0 takes it from the timestamps."`
	Schedule

	envs.Env
}

// Terms holds the keys that say how a history is traded.
type Terms struct {
	HedgeRatio float64 `key:"hedge_ratio" default:"0" range:"[-1e12, 1e12]" help:"Units of the hedge that are sold for each unit bought; 0 fits it by least squares on each training part."`
	Cost       float64 `key:"cost_bps" default:"5" range:"[0, 10000]" unit:"basis points" help:"Cost of a trade, on the absolute value traded in each leg."`
	Borrow     float64 `key:"borrow" default:"0" range:"[0, 10]" help:"Yearly cost of borrowing, as a share of a short leg's absolute value: 0.02 is 2%. It is paid for calendar time."`
	Delay      int     `key:"delay" default:"1" range:"[0, 256]" unit:"bars" help:"How long after its signal an order is filled. With 0 it gets the very close that it was decided on, which real orders do not."`
	Window     int     `key:"window" default:"0" range:"[0, 256]" unit:"bars" help:"How many of the latest spreads, and of the latest changes, the agent sees; with 0 it sees just the spread."`
	Calibrator
}

// Fitted is the value of train_on that asks for a simulator.
const Fitted = "fitted"

// Check implements [envs.Checker]. It reads the files.
func (p *Prices) Check() error {
	switch {
	case p.Hedge == "" && p.HedgeRatio != 0:
		return errors.New("hedge_ratio: there is no hedge; add one, or leave it out")
	case p.TrainOn == Fitted && len(p.Features) > 0:
		return errors.New("train_on: a fitted market has none of the features; allowed: history, or no features")
	}
	h, err := p.Read()
	if err != nil {
		return err
	}
	if err := p.checkFolds(h.Len(), p.Delay); err != nil {
		return err
	}
	p.Env = p.Training(h.Len())
	return nil
}

// RefuseAsTest says why a history cannot be among the tests of a simulated market.
func (p *Prices) RefuseAsTest() error {
	return errors.New("a history cannot be a test, since the training market may have been fitted to it; " +
		"allowed: env: {kind: prices, train_on: fitted}, which fits the market anew before each fold, or shoal eval")
}

// History is what Check has read.
func (p *Prices) History() *History { return p.latest.history }

// Walk returns the history's folds.
func (p *Prices) Walk() []Fold { return p.Cut(p.History().Len(), p.Delay) }

// Calibrate fits the first bars.
func (p *Prices) Calibrate(bars int) Calibration {
	return p.Fit(p.History().Slice(0, bars), p.HedgeRatio)
}

// Training is the environment to train on, which is made from the first bars alone.
func (p *Prices) Training(bars int) envs.Env {
	m := p.Market(p.Calibrate(bars), bars)
	if p.TrainOn == Fitted {
		return m.simulator()
	}
	m.episode = p.Episode
	return m
}

// Market replays the first bars, centred and scaled by a calibration.
func (p *Prices) Market(c Calibration, bars int) *Market {
	return &Market{History: p.History().Slice(0, bars), Terms: p.Terms, Calibration: c}
}

// Year returns the number of bars in a year, and says for people where it comes from.
func (p *Prices) Year() (bars float64, text string) {
	if p.BarsPerYear > 0 {
		return p.BarsPerYear, fmt.Sprintf("%g bars a year (as set)", p.BarsPerYear)
	}
	calendar := p.History().Price.Calendar()
	return calendar.BarsAYear, calendar.String()
}
