package history

import (
	"errors"
	"fmt"
	"slices"

	"github.com/shoal-rl/shoal/envs"
)

func init() {
	envs.Kinds.Register("prices", "Price files of one asset, a pair or many, tested walk-forward.", &Prices{})
}

// Prices is the environment of kind prices. As an [envs.Env] it is what the final policy trains on.
type Prices struct {
	Source
	Terms

	Episode     int     `key:"episode" default:"256" range:"[2, 2e9]" unit:"bars" help:"Length of a training episode, which starts flat at a random bar of the training part."`
	TrainOn     string  `key:"train_on" default:"history" oneof:"history fitted" help:"Whether agents train on the training part itself, or on an ou market that is fitted to it. Tests are on the history either way."`
	BarsPerYear float64 `key:"bars_per_year" default:"0" range:"[0, 1e12]" help:"By which Sharpe ratios and returns are annualised; 0 takes it from the timestamps."`
	Schedule
	Stopping

	envs.Env

	// Open fills in the rest, and For changes it for one agent.
	panel        *Panel
	returnsUntil int
	indicators   []Indicator
	weighting    weighting
}

// Fitted is the value of train_on that asks for a simulator.
const Fitted = "fitted"

// Open reads the files, and checks that they can be traded on the terms. Its error starts with a key and a colon.
func (p *Prices) Open() (err error) {
	if err := p.check(p.Hedge != "", p.Many()); err != nil {
		return err
	}
	if p.indicators, err = indicatorsOf(p.Horizons, p.Features); err != nil {
		return err
	}
	p.hasIndicators = true
	if p.panel, err = p.ReadAssets(); err != nil {
		return err
	}
	rows := 0
	for _, h := range p.panel.Assets {
		rows += h.Len() + p.Window
	}
	if rows > MaxBars+p.Window {
		return fmt.Errorf("assets: they have %d bars in all; allowed: up to %d, so use fewer, or from", rows, MaxBars)
	}
	p.returnsUntil, err = p.Terms.returnsUntil(p.panel, p.Many())
	return err
}

// Check implements [envs.Checker]. It reads the files.
func (p *Prices) Check() error {
	if err := p.Open(); err != nil {
		return err
	}
	if p.TrainOn == Fitted && p.Many() {
		return errors.New("train_on: a market is fitted to one asset or one pair; allowed with many assets: history")
	}
	if err := p.checkFolds(p.panel.Len(), p.Delay); err != nil {
		return err
	}
	if p.Many() {
		if err := p.checkParts(); err != nil {
			return err
		}
	}
	return p.prepareFinal()
}

func (p *Prices) prepareFinal() error {
	if p.TrainOn == Fitted && len(p.panel.Assets[0].Features) > 0 {
		return errors.New("train_on: a fitted market has none of the features; allowed: history, or only built-in features")
	}
	p.Env = p.Training(p.Final()).Env
	return nil
}

// checkParts refuses a training part, or the start of one that a grid trains on, in which there is nothing to trade.
func (p *Prices) checkParts() error {
	for _, fold := range append(p.Walk(), Fold{Start: p.panel.Len()}) {
		whole := p.TrainingPart(fold.Start)
		for _, part := range []Fold{whole, {whole.Start, p.Validated(whole).Start}} {
			c := Calibration{Pairs: p.pickPairs(part)}
			if len(p.Market(c, part).Over(part, shortest(p.Delay)).Instruments) == 0 {
				return fmt.Errorf("train_bars: from %s to %s no asset, or under trade: pairs no two assets, have enough bars to train on; "+
					"allowed: a higher train_bars, or a later from", p.panel.Date(part.Start), p.panel.Date(part.End-1))
			}
		}
	}
	return nil
}

// RefuseAsTest says why a history cannot be among the tests of a simulated market.
func (p *Prices) RefuseAsTest() error {
	return errors.New("a history cannot be a test, since the training market may have been fitted to it; " +
		"allowed: env: {kind: prices, train_on: fitted}, which fits the market anew before each fold, or shoal eval")
}

// BooksItsTests tells package check that [Book], and not the environment's steps, charges a test for its last trade.
func (p *Prices) BooksItsTests() bool { return true }

// Panel is what [Prices.Open] has read.
func (p *Prices) Panel() *Panel { return p.panel }

// InReturns reports whether P&L is booked as a return on capital.
func (p *Prices) InReturns() bool { return p.returnsUntil == p.panel.Len() }

// NearZero is the date on which the prices were found to be a spread, or is empty if the units were not chosen for that.
func (p *Prices) NearZero() string {
	if p.InReturns() || p.Units == PriceUnits {
		return ""
	}
	return p.panel.Date(p.returnsUntil)
}

// Walk returns the history's folds.
func (p *Prices) Walk() []Fold { return p.Cut(p.panel.Len(), p.Delay) }

// Fitted is the market of a training part, calibrated to its bars.
func (p *Prices) Fitted(part Fold) *Market { return p.Market(p.calibrate(part, 0), part) }

// Final is the market of the final policy. None of its windows is longer than the history,
// so a file as long as that is enough for the policy to act on.
func (p *Prices) Final() *Market {
	part := p.TrainingPart(p.panel.Len())
	return p.Market(p.calibrate(part, p.panel.Len()-1), part)
}

// Market trades some bars under a calibration, which may be that of other files.
func (p *Prices) Market(c Calibration, part Fold) *Market {
	m := &Market{
		Panel: p.panel, Terms: p.Terms, Calibration: c, InReturns: p.InReturns(),
		indicators: p.indicators, weighting: p.weighting,
	}
	m.Sizing = p.sizing()
	m.BarsPerYear, _ = p.Year()
	for _, i := range p.instruments(c) {
		m.Instruments = append(m.Instruments, i.rolled(m.HedgeWindow()))
	}
	return m.Over(part, 0)
}

// instruments lists what is traded under a calibration. A pair of it whose assets the files lack is left out.
func (p *Prices) instruments(c Calibration) (all []Instrument) {
	if p.Trade != Pairs {
		for asset, h := range p.panel.Assets {
			all = append(all, Instrument{History: h, Bars: p.panel.Bars[asset], Ratio: c.Ratio})
			if p.Many() {
				all[asset].Name = h.Price.Name
			}
		}
		return all
	}
	for _, pair := range c.Pairs {
		price, hedge := p.panel.IndexOf(pair.Price), p.panel.IndexOf(pair.Hedge)
		if price < 0 || hedge < 0 {
			continue
		}
		if h, bars := p.panel.Paired(Pair{Price: price, Hedge: hedge}); h != nil {
			all = append(all, Instrument{History: h, Name: pair.Price + "/" + pair.Hedge, Bars: bars, Ratio: pair.Ratio})
		}
	}
	return all
}

// IndexOf is the place of the asset of a ticker, or −1.
func (p *Panel) IndexOf(ticker string) int {
	return slices.IndexFunc(p.Assets, func(h *History) bool { return h.Price.Name == ticker })
}

// Year returns the number of bars in a year, and says for people where it comes from.
func (p *Prices) Year() (bars float64, text string) {
	if p.BarsPerYear > 0 {
		return p.BarsPerYear, fmt.Sprintf("%g bars a year (as set)", p.BarsPerYear)
	}
	calendar := p.latest.panel.Calendar()
	return calendar.BarsAYear, calendar.String()
}
