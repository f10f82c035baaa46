package history

import (
	"fmt"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// quoted has 30 days of a close of 100 or 101, quoted 0.1 either side, and an adjusted close of half that. Some rows replace the quotes.
func quoted(t *testing.T, quotes map[int]string) string {
	text := "date,close,adj close,bid,ask\n"
	for day := range 30 {
		price := 100 + float64(day%2)
		quote, ok := quotes[day]
		if !ok {
			quote = fmt.Sprint(price-0.1, ",", price+0.1)
		}
		text += fmt.Sprintf("%s,%v,%v,%s\n", dayNumber(day), price, price/2, quote)
	}
	return fileOf(t, text)
}

func readQuoted(t *testing.T, file string, keys ...string) *History {
	t.Helper()
	h, err := sourceOf(t, file, append([]string{"bid_column", "bid", "ask_column", "ask"}, keys...)...).Read()
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func startsWith(t *testing.T, what string, got []float64, want ...float64) {
	t.Helper()
	if !floats.EqualApprox(got[:len(want)], want, 1e-9) {
		t.Errorf("%s: got %v, want %v", what, got[:len(want)], want)
	}
}

func TestQuotesGiveTheMidAndHalfTheSpread(t *testing.T) {
	file := quoted(t, map[int]string{0: ",", 2: "99.7,100.3", 3: "101.2,100.9", 4: "0,100.1", 5: "100.9,", 6: "99.5,100.5", 7: "101,101"})

	mid := readQuoted(t, file)
	startsWith(t, "mids", mid.Price.Values, 101, 100, 100, 101)
	startsWith(t, "their spreads", mid.HalfSpread, 0.1, 0.3, 0.5, 0)
	if notes := strings.Join(mid.Notes, " "); !strings.Contains(notes, "crossed or zero quotes in 2 rows") {
		t.Errorf("the notes are %q", notes)
	}

	closes := readQuoted(t, file, "price_column", "close")
	startsWith(t, "closes", closes.Price.Values, 101, 100, 101, 100, 101, 100, 101)
	startsWith(t, "spreads that are carried forward", closes.HalfSpread, 0.1, 0.3, 0.3, 0.3, 0.3, 0.5, 0)
	startsWith(t, "a slice", closes.Slice(4, 20).HalfSpread, 0.3, 0.5, 0)
	startsWith(t, "spreads of an adjusted close", readQuoted(t, file, "price_column", "adj close").HalfSpread, 0.05, 0.15, 0.15)

	pair := readQuoted(t, quoted(t, nil), "hedge", file, "hedge_bid_column", "bid", "hedge_ask_column", "ask").Slice(1, 20)
	startsWith(t, "a pair's spreads", pair.HalfSpread, 0.1, 0.1, 0.1)
	startsWith(t, "its hedge's", pair.HedgeHalfSpread, 0.3, 0.5, 0)
}

func TestSpreadsAreAdjustedWithSplits(t *testing.T) {
	quotes := map[int]string{}
	for day := range 15 {
		quotes[day] = fmt.Sprint(399.2+float64(day%2), ",", 400.8+float64(day%2))
	}
	h := readQuoted(t, quoted(t, quotes), "splits", "adjust")
	startsWith(t, "prices", h.Price.Values[13:], 100.25, 100, 101)
	startsWith(t, "spreads", h.HalfSpread[13:], 0.2, 0.2, 0.1)
}

func TestQuotesAreRefusedWithTheCause(t *testing.T) {
	for want, keys := range map[string][]string{
		"go together":      {"bid_column", "bid"},
		"swap bid_column":  {"bid_column", "ask", "ask_column", "bid"},
		"the same column":  {"bid_column", "bid", "ask_column", "4"},
		`is called "best"`: {"bid_column", "best", "ask_column", "ask"},
	} {
		if _, err := sourceOf(t, quoted(t, nil), keys...).Read(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
