package prices

import (
	"fmt"
	"strconv"
	"strings"
)

// A Layout says how to read a file. What is left empty is worked out from the file.
type Layout struct {
	DateColumn  string `key:"date_column" help:"Name or number of the column of dates; Day+Hour joins two columns. Left out, it is found."`
	PriceColumn string `key:"price_column" help:"Name or number of the column of prices. Left out, it is the adjusted close, else the close, else the only column of numbers."`
	BidColumn   string `key:"bid_column" help:"Name or number of the column of bids. With ask_column it gives the spread that trades pay, and the price is the mid unless price_column is given."`
	AskColumn   string `key:"ask_column" help:"Name or number of the column of asks."`
	DateFormat  string `key:"date_format" help:"How dates are written, as for strptime (%d/%m/%Y); or seconds or milliseconds since 1970; or serial, for a spreadsheet's day numbers. Left out, it is found."`
	Decimal     string `key:"decimal" help:"The decimal mark: point or comma. Left out, it is found."`
	Zone        string `key:"zone" help:"The market's time zone, such as America/New_York. Times that name no zone are in it, and its midnight divides the days."`
	Ticker      string `key:"ticker" help:"Which ticker to read from a file that has several."`
	Sheet       string `key:"sheet" help:"Which sheet of a workbook, or file of a zip archive, to read where there are several."`
	Encoding    string `key:"encoding" help:"The text's encoding, such as shift_jis, gbk or windows-1251. Left out, it is UTF-8, UTF-16 with a byte-order mark, or Windows-1252."`
	Duplicates  string `key:"duplicates" help:"Which row to keep where a date has several with different values: first or last, in the file's order. Left out, such a file is refused."`

	// First asks for the choices of the [FirstReader].
	First bool

	// Prefix, such as "hedge_", is put before the keys that errors name.
	Prefix string

	many bool // many assets are being read
}

// option names a key both as a config and as the command line spell it.
func (l Layout) option(key string) string {
	key = l.Prefix + key
	return fmt.Sprintf("%s (--%s)", key, strings.ReplaceAll(key, "_", "-"))
}

// offerAssets ends a message about a file that may have several assets.
func (l Layout) offerAssets() string {
	if l.Prefix != "" || l.many {
		return ""
	}
	return ", or read them all with assets: all (--assets all)"
}

// quote shows a piece of a file in a message, short and free of control characters.
func quote(text string) string {
	if letters := []rune(text); len(letters) > 40 {
		text = string(letters[:40]) + "…"
	}
	return strconv.Quote(text)
}

func quoteAll(texts []string) string {
	var items []string
	for _, text := range texts {
		items = append(items, strconv.Quote(text))
	}
	return list(items)
}

func list(items []string) string { return listUpTo(12, items) }

func listUpTo(most int, items []string) string {
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}
