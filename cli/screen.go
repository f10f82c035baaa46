package cli

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/envs/history/calibrate"
	"github.com/shoal-rl/shoal/internal/reversion"
	"github.com/shoal-rl/shoal/report/terminal"
)

// A screen's table has the pairs that revert and the next best, within these bounds.
const (
	fewestRows = 10
	mostRows   = 30
)

// screen is shoal fit on many assets.
func screen(cmd *cobra.Command, market *history.Prices, out string) error {
	found, err := calibrate.Screen(market)
	if err != nil {
		return err
	}
	printLines(cmd.ErrOrStderr(), found.Panel.Account)
	if out, err = writeStudy(found, out); err != nil {
		return err
	}
	printScreen(cmd.OutOrStdout(), found, out)
	fmt.Fprintln(cmd.ErrOrStderr(), "run it with: shoal run", out)
	return nil
}

func printScreen(out io.Writer, s *calibrate.Screening, study string) {
	panel := s.Panel
	text := fmt.Sprintf("assets\t%s\n", commas(len(panel.Assets)))
	text += fmt.Sprintf("bars\t%s from %s to %s; %s\n", commas(panel.Len()), panel.Date(0), panel.Date(panel.Len()-1), panel.Calendar())
	text += fmt.Sprintf("pairs\t%s tried", commas(len(s.Pairs)))
	if untested := s.Untested(); untested > 0 {
		text += fmt.Sprintf("; %s more share under %d bars, or leave no spread", commas(untested), reversion.MinBars)
	}
	text += fmt.Sprintf("\ntest\tEngle–Granger, with a bootstrap p and Holm's correction\nstudy\t%s\n\n", study)
	printAligned(out, text)

	shown := s.Pairs[:min(max(fewestRows, s.Reverting()+1), mostRows, len(s.Pairs))]
	text = "price\thedge\tbars\tratio\thalf-life\tstatistic\tp\tcorrected p\treverts\n"
	for _, pair := range shown {
		text += pairRow(s, pair)
	}
	printAligned(out, text)
	fmt.Fprintf(out, "\n%s\n", s.Finding())
	if alone := revertingAlone(s, shown); len(alone) > 0 {
		const note = "These revert on their own, so their pairs may owe nothing to the hedge: "
		fmt.Fprint(out, terminal.Wrap("", note+strings.Join(alone, ", ")+"."))
	}
}

func pairRow(s *calibrate.Screening, pair reversion.Screened) string {
	halfLife := "none"
	if !math.IsInf(pair.HalfLife, 0) {
		halfLife = fmt.Sprintf("%.1f", pair.HalfLife)
	}
	reverts := "no"
	if pair.Reverts {
		reverts = "yes"
	}
	return fmt.Sprintf("%s\t%s\t%s\t%.4g\t%s\t%.2f\t%s\t%s\t%s\n", shortTicker(s.Ticker(pair.Y)), shortTicker(s.Ticker(pair.X)),
		commas(pair.Bars), pair.Ratio, halfLife, pair.Statistic, smallP(pair.P), smallP(pair.Corrected), reverts)
}

// smallP stops where the bootstrap's tail has been extended too far to mean much.
func smallP(p float64) string {
	if p < 1e-9 {
		return "<1e-09"
	}
	return fmt.Sprintf("%.2g", p)
}

// shortTicker keeps a row on its line. It cuts a long name in the middle, since names often differ only at their ends.
func shortTicker(ticker string) string {
	const most = 17
	letters := slices.DeleteFunc([]rune(ticker), unicode.IsControl)
	if len(letters) <= most {
		return string(letters)
	}
	return string(letters[:most/2]) + "…" + string(letters[len(letters)-most/2:])
}

// revertingAlone names the assets of reverting pairs that need no hedge to revert.
func revertingAlone(s *calibrate.Screening, pairs []reversion.Screened) (tickers []string) {
	for _, pair := range pairs {
		for _, asset := range []int{pair.Y, pair.X} {
			ticker := shortTicker(s.Ticker(asset))
			if pair.Reverts && !slices.Contains(tickers, ticker) && s.RevertsAlone(asset) {
				tickers = append(tickers, ticker)
			}
		}
	}
	return tickers
}
