package prices

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

func TestEveryFixtureReadsAsTheCleanOne(t *testing.T) {
	entries, err := os.ReadDir("testdata")
	if err != nil || len(entries) < 8 {
		t.Fatal(entries, err)
	}
	for _, e := range slices.DeleteFunc(entries, os.DirEntry.IsDir) {
		if got := printed(mustRead(t, fixture(t, e.Name()), Layout{})); got != fixture(t, "clean.csv") {
			t.Errorf("%s reads as\n%s", e.Name(), got)
		}
	}
}

var dialects = []struct {
	name, head, form, foot string
	shift                  time.Duration
	layout                 Layout
}{
	{name: "stooq", head: "<TICKER>,<PER>,<DATE>,<TIME>,<OPEN>,<HIGH>,<LOW>,<CLOSE>,<VOL>\n", form: "ABC.US,D,{20060102},000000,{o},{h},{l},{c},20231204"},
	{name: "stooq in Polish", head: "Data,Otwarcie,Najwyzszy,Najnizszy,Zamkniecie\n", form: "{2006-01-02},{o},{h},{l},{c}"},
	{name: "metatrader 4", form: "{2006.01.02},00:00,{o},{h},{l},{c},1{i}"},
	{name: "metatrader 5", head: "<DATE>\t<OPEN>\t<HIGH>\t<LOW>\t<CLOSE>\t<TICKVOL>\n", form: "{2006.01.02}\t{o}\t{h}\t\t{c}\t5"},
	{name: "metastock", form: "ABC,{20060102},{o},{h},{l},{c},7"},
	{name: "tradingview", head: "time,open,high,low,close,Volume MA\n", form: "{s},{o},{h},{l},{c},NaN", shift: 870 * time.Minute},
	{name: "kraken", form: "{s},{o},{h},{l},{c},12.5,40"},
	{name: "coinbase", form: "{s},{l},{h},{o},{c},12.5"},
	{name: "bitfinex", form: "{ms}.0,{o},{c},{h},{l},12.5"},
	{name: "cryptodatadownload", head: "https://example.com\nunix,date,symbol,open,close\n", form: "{ms},{2006-01-02 15:04:05},BTC/USD,{o},{c}"},
	{name: "coingecko", head: "snapped_at,price,market_cap,total_volume\n", form: "{2006-01-02 15:04:05} UTC,{c},1701648000,5"},
	{name: "alpha vantage", head: "timestamp,open,close,adjusted_close,dividend_amount,split_coefficient\n", form: "{2006-01-02},{o},{h},{c},0,1"},
	{name: "polygon", head: "ticker,volume,open,close,window_start\n", form: "ABC,17016480{i},{o},{c},{ns}", shift: 5 * time.Hour},
	{name: "polygon's API", head: "v,vw,o,c,h,l,t,n\n", form: "9,{o},{o},{c},{h},{l},{ms},3", shift: 5 * time.Hour},
	{name: "tiingo", head: "date,close,adjOpen,adjClose,adjVolume\n", form: "{2006-01-02}T00:00:00.000Z,{h},{o},{c},9"},
	{name: "quandl", head: "Date,Open,Last,Change,Settle,Previous Day Open Interest\n", form: "{2006-01-02},{o},{h},,{c},9"},
	{name: "quandl's wiki", head: "Date,Close,Adj. Open,Adj. Close,Adj. Volume\n", form: "{2006-01-02},{h},{o},{c},9"},
	{name: "bloomberg", head: "Security,ABC Equity\nStart Date,12/4/2023\nEnd Date,1/26/2024\n\nDate,PX_LAST,PX_VOLUME\n", form: "{1/2/2006},{c},#N/A N/A"},
	{name: "ecb", head: "\"DATE\",\"TIME PERIOD\",\"US dollar/Euro (EXR.D.USD)\"\n", form: `"{2006-01-02}","{02 Jan 2006}","{c}"`},
	{name: "ecb's history", head: "Date,USD,CYP,JPY,\n", form: "{2006-01-02},{c},N/A,{h},", layout: Layout{PriceColumn: "usd"}},
	{name: "interactive brokers", head: ",date,open,close,average\n", form: "{i},{20060102}  16:00:00 US/Eastern,{o},{c},{h}"},
	{name: "dukascopy", head: "Local time,Open,Close\n", form: "{02.01.2006} 00:00:00.000 GMT+0100,{o},{c}"},
	{name: "histdata", form: "{20060102} 170000;{o};{h};{l};{c};0"},
	{name: "barchart", head: "Time,Open,Last,%Chg\n", form: "{01/02/2006},{o},{c},+0.1%", foot: "\"Downloaded on 01-26-2024 05:00pm CST\"\n"},
	{name: "google sheets", head: "Date,Close\n", form: "{1/2/2006} 4:00:00 PM,{c}"},
	{name: "yahoo's page", head: "Date\tClose*\tAdj Close**\n", form: "{Jan 2, 2006}\t{h}\t{c|,|.}"},
	{name: "yfinance's history", head: "Date,Close,Dividends\n", form: "{2006-01-02} 00:00:00+09:00,{c},0.0"},
	{name: "yfinance's tickers", head: "Price,Close,Close,Open,Open\nTicker,A,B,A,B\nDate,,,,\n", form: "{2006-01-02},{h},{c},{o},{o}", layout: Layout{Ticker: "b"}},
	{name: "quantmod", head: "\"Index\" \"ABC.Close\" \"ABC.Adjusted\"\n", form: "{2006-01-02} {h} {c}", layout: Layout{Ticker: "ABC"}},
	{name: "nse", head: "Date ,series ,PREV. CLOSE ,ltp ,close ,VALUE \n", form: `{02-Jan-2006},EQ,{o},{h},"{c|,|.}","1,23,456.70"`},
	{name: "rows of tickers", head: "date,symbol,close\n", form: "{2006-01-02},A,{h}\n{2006-01-02},B,{c}", layout: Layout{Ticker: "B"}},
	{name: "german", head: "sep=;\nDatum;Erster;Schlusskurs\n", form: "{02.01.06};{o};{c|.|,} €", foot: ";;\nSumme;1;2\n"},
	{name: "french", head: "Date;Ouv.;Dernier\n", form: "{02/01/2006};{o};{c|\u202f|,}"},
	{name: "swiss", head: "Datum;Kurs\n", form: "{2.1.2006};CHF {c|’|.}"},
	{name: "brazilian", head: "Data,Último\n", form: `{02/01/2006},"R$ {c|.|,}"`},
	{name: "japanese", head: "日付,始値,終値\n", form: "{2006年1月2日},{o},{c}"},
	{name: "years first and short", head: "date,price\n", form: "{06/01/02},{c}"},
	{name: "serial numbers", head: "Date,Price\n", form: "{serial},{c}"},
	{name: "long dates", head: "Date|Price\n", form: "{Monday, January 2, 2006}|{c}"},
	{name: "javascript", head: "date,price\n", form: "{Mon Jan 02 2006} 00:00:00 GMT+0100 (CET),{c}"},
	{name: "one run of digits", head: "date,price\n", form: "{20060102150405},{c}"},
	{name: "every row twice", head: "date,price\n", form: "{2006-01-02},{c}\ndate,price\n# again\n{2006-01-02},{c}"},
	{name: "notes over two lines", head: "date,price,note\n", form: "{2006-01-02},{c},\"one\ntwo\""},
	{name: "midnight in Tokyo", head: "t,c\n", form: "{s},{c}", shift: -9 * time.Hour, layout: Layout{Zone: "Asia/Tokyo"}},
	{name: "a format of the user's", head: "when,price\n", form: "{2006}#{02}#{01},{c}", layout: Layout{DateFormat: "%Y#%d#%m"}},
	{name: "columns by number", form: "{h},{c},{2006-01-02}", layout: Layout{DateColumn: "3", PriceColumn: "2"}},
	{name: "a flag called adjusted", head: "date,close,adjusted\n", form: "{2006-01-02},{c},1"},
	{name: "adjusted in brackets", head: "date,Close (USD),Close (adjusted)\n", form: "{2006-01-02},{h},{c}"},
	{name: "tickers like a bar", head: "Date,BRK.C,C,V,LOW\n", form: "{2006-01-02},{h},{c},{o},{l}", layout: Layout{Ticker: "C"}},
	{name: "one ticker", head: "Date,LOW\n", form: "{2006-01-02},{c}"},
	{name: "a date in two columns", head: "Day,Hour,Price,Booked\n", form: "{2006-01-02},9,{c},2024-02-01", layout: Layout{DateColumn: "Day+Hour", DateFormat: "%Y-%m-%d %H"}},
}

func TestDialectsReadAsTheCleanFileInEitherOrder(t *testing.T) {
	want := fixture(t, "clean.csv")
	clean := mustRead(t, want, Layout{})
	for _, d := range dialects {
		lines := rewrite(clean, d.form, d.shift)
		for range 2 {
			if s, err := read(d.head+strings.Join(lines, "")+d.foot, d.layout); err != nil {
				t.Errorf("%s: %v", d.name, err)
			} else if got := printed(s); got != want {
				t.Errorf("%s reads as %.60q", d.name, got)
			}
			slices.Reverse(lines)
		}
	}
}

func TestMonthsInOtherLanguages(t *testing.T) {
	for _, months := range [][2]string{{"Dez.", "Januar"}, {"déc.", "janv."}, {"dic", "ene"}} {
		text := strings.NewReplacer("Dec", months[0], "Jan", months[1]).Replace(fileOf(t, "", "{2 Jan 2006};{c}"))
		if got := printed(mustRead(t, text, Layout{})); got != fixture(t, "clean.csv") {
			t.Errorf("%v reads as %.60q", months, got)
		}
	}
}

func TestEncodingsAndLineEnds(t *testing.T) {
	text := fileOf(t, strings.Repeat("A long title\n", 100)+"Date;Clôture;Volume\n", "{02/01/2006};£{c|\u00a0|,};5")
	for _, e := range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM, charmap.Windows1252, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		for _, end := range []string{"\n", "\r\n", "\r", "\r\r\n"} {
			saved, err := e.NewEncoder().String(strings.ReplaceAll(text, "\n", end))
			if end == "\r\r\n" && e != unicode.UTF8 || err != nil {
				continue
			}
			if got := printed(mustRead(t, saved, Layout{})); got != fixture(t, "clean.csv") {
				t.Errorf("%v with %q reads as %.60q", e, end, got)
			}
		}
	}
}

func TestWhatIsAmbiguousOrBrokenNamesTheLineAndTheRemedy(t *testing.T) {
	clean, yahoo := fixture(t, "clean.csv"), fixture(t, "yahoo.csv")
	twelve := func(form string) string {
		return "date;price\n" + strings.Join(rewrite(bars("2024-02-01 00:00:00", 24*time.Hour, 12, nil), form, 0), "")
	}
	for name, c := range map[string]struct {
		text   string
		layout Layout
		want   []string
	}{
		"day or month":        {text: twelve("{02/01/2006};{c}"), want: []string{"line 2:", "--date-format", "'%d/%m/%Y' or '%m/%d/%Y'"}},
		"both orders":         {text: withLine(fileOf(t, "date,price\n", "{02/01/2006},{c}"), 30, "01/31/2024,5"), want: []string{"line 30:", "alike"}},
		"swapped":             {text: withLine(fileOf(t, "date,price\n", "{02/01/2006},{c}"), 3, "12/05/2023,5"), want: []string{"line 4:", "swapped"}},
		"century":             {text: withLine(fileOf(t, "date,price\n", "{01/02/06},{c}"), 2, "12/31/68,5"), layout: Layout{DateFormat: "%m/%d/%y"}, want: []string{"line 4:", "century"}},
		"thousands":           {text: twelve("{2006-01-02};1.250"), want: []string{"line 2:", "--decimal"}},
		"thirty-seconds":      {text: fileOf(t, "date,price\n", "{2006-01-02},110'165"), want: []string{"line 2:", "--decimal"}},
		"two marks":           {text: withLine(clean, 9, `2023-12-13,"10,5"`), want: []string{"line 9:", "decimal mark is a point"}},
		"two prices":          {text: clean + "2023-12-05,7\n", want: []string{"line 42:", "2023-12-05 has two prices", "line 3"}},
		"rows of tickers":     {text: fileOf(t, "date,ticker,close\n", "{2006-01-02},A{i},{c}"), want: []string{"line 3:", "several tickers", "--ticker"}},
		"columns of tickers":  {text: fileOf(t, "date,A,B\n", "{2006-01-02},{c},{h}"), want: []string{"line 1:", "several tickers", "--price-column"}},
		"two closes":          {text: fileOf(t, "Price,Close,Close\nTicker,A,B\n", "{2006-01-02},{c},{h}"), want: []string{"line 1:", "--ticker"}},
		"a late ticker":       {text: "t,A,B\n" + strings.Join(rewrite(bars("2024-02-01 00:00:00", time.Hour, 300, nil), "{s},{c},", 0), "") + "1800000000,1,2\n", want: []string{"several tickers"}},
		"no such ticker":      {text: fileOf(t, "date,ticker,close\n", "{2006-01-02},A,{c}"), layout: Layout{Ticker: "B"}, want: []string{`such as "A"`}},
		"no close":            {text: fileOf(t, "date,volume\n", "{2006-01-02},{h}"), want: []string{"line 1:", "--price-column"}},
		"nameless adjusted":   {text: fileOf(t, "", "{2006-01-02},{o},{h},{l},{c},{l},9"), want: []string{"line 1:", "--price-column"}},
		"no such column":      {text: yahoo, layout: Layout{PriceColumn: "Last"}, want: []string{"line 1:", `"Adj Close"`}},
		"text":                {text: withLine(clean, 2, "2023-12-04,closed"), want: []string{"line 2:", `"closed"`, "leave the cell empty"}},
		"infinity":            {text: withLine(clean, 41, "2024-01-26,inf"), want: []string{"line 41:"}},
		"rounded":             {text: withLine(clean, 5, "2023-12-07,1.03K"), want: []string{"line 5:", "in full"}},
		"two currencies":      {text: withLine(fileOf(t, "", "{2006-01-02},${c}"), 5, "2023-12-08,€5"), want: []string{"line 5:", "one currency"}},
		"bare thousands":      {text: fileOf(t, "date,price\n", "{2006-01-02},{c|,|.}"), want: []string{"line 2:", "quotes"}},
		"cut short":           {text: yahoo + "2024-01-29,1,1,1,1,10", want: []string{"line 50:", "cut short"}},
		"open quote":          {text: withLine(yahoo, 30, `2024-01-07,1,1,1,1,1,"5`), want: []string{"line 30:", "quotation mark"}},
		"no such day":         {text: withLine(clean, 20, "2023-02-30,5"), want: []string{"line 20:", "is no date"}},
		"first date broken":   {text: withLine(fileOf(t, "", "{2006-01-02},{c}"), 1, "2023-13-01,5"), want: []string{"line 1:", "is no date"}},
		"last date broken":    {text: clean + "2024-01-32,5\n", want: []string{"line 42:", "is no date"}},
		"last date missing":   {text: clean + ",5\n", want: []string{"line 42:", "no date"}},
		"a second table":      {text: withLine(clean, 30, "date,volume"), want: []string{"line 30:"}},
		"unknown zone":        {text: fileOf(t, "date,price\n", "{2006-01-02} 09:30 CST,{c}"), want: []string{"line 2:", "--zone"}},
		"zone or none":        {text: withLine(clean, 5, "2023-12-07T10:00Z,5"), want: []string{"line 5:", "--zone"}},
		"wrong format":        {text: clean, layout: Layout{DateFormat: "%d/%m/%Y", Prefix: "hedge_"}, want: []string{"line 2:", "hedge_date_format (--hedge-date-format)"}},
		"no format":           {text: clean, layout: Layout{DateFormat: "DD/MM/YYYY"}, want: []string{"allowed: a strptime format"}},
		"no zone":             {text: clean, layout: Layout{Zone: "Mars/Tharsis"}, want: []string{"America/New_York"}},
		"too few rows":        {text: "date,price\n2024-01-02,1\n2024-01-03,2\n", want: []string{"f.csv, line 3:", "at least 10"}},
		"only a header":       {text: "date,price\n", want: []string{"line 1:", "no rows"}},
		"empty":               {want: []string{"f.csv is empty"}},
		"an old workbook":     {text: "\xd0\xcf\x11\xe0", want: []string{".xlsx"}},
		"a ticker called C":   {text: fileOf(t, "date,BXQ,C\n", "{2006-01-02},{c},{h}"), want: []string{`"BXQ", "C"`, "--ticker"}},
		"a ticker called V":   {text: fileOf(t, "date,MA,V\n", "{2006-01-02},{c},{h}"), want: []string{`"MA", "V"`, "--ticker"}},
		"a ticker called LOW": {text: fileOf(t, "date,HD,LOW\n", "{2006-01-02},{c},{h}"), want: []string{`"HD", "LOW"`, "--ticker"}},
		"part of a name":      {text: fileOf(t, "date,close_ma,Strike Price\n", "{2006-01-02},{c},{h}"), want: []string{`"close_ma", "Strike Price"`}},
		"an unknown adjusted": {text: fileOf(t, "date,close,div_adj_close\n", "{2006-01-02},{h},{c}"), want: []string{`"close", "div_adj_close"`}},
		"a note in the table": {text: withLine(clean, 30, "Page 2\ndate,price"), want: []string{"line 30:"}},
		"no encoding":         {text: clean, layout: Layout{Encoding: "klingon"}, want: []string{"--encoding", "shift_jis"}},
		"no such choice":      {text: clean, layout: Layout{Duplicates: "mean"}, want: []string{"first or last"}},
		"a long line":         {text: clean + strings.Repeat("x", MaxLineBytes+2), want: []string{"line 42:", "256 KiB"}},
		"too many lines":      {text: strings.Repeat("\n", MaxLines+1), want: []string{"10,000,000"}},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := read(c.text, c.layout)
			wantError(t, err, c.want...)
		})
	}
}

func TestAFileOverTheLimitIsRefusedUnread(t *testing.T) {
	path := write(t, "")
	if err := os.Truncate(path, MaxBytes+1); err != nil {
		t.Fatal(err)
	}
	_, err := Read(path, Layout{})
	wantError(t, err, "limit of 1.0 GiB")
}

func TestRowsWithNoPriceAreDroppedAndCounted(t *testing.T) {
	text := fixture(t, "clean.csv") + "2024-02-01,0\n2024-02-02,-36.98\n2024-02-03,\n2024-02-04,NaN\n2024-02-05,#N/A\n2024-02-06\n2024-02-01,0\n"
	s := mustRead(t, text, Layout{})
	if account := strings.Join(s.Account(), "\n"); !slices.Equal(s.Values[40:], []float64{0, -36.98}) || !strings.Contains(account, "4 rows with no price, 1 row that repeated") {
		t.Errorf("the last prices are %v, and the account is\n%s", s.Values[40:], account)
	}
}

func TestNumbers(t *testing.T) {
	for cell, want := range map[string]float64{
		"-$1,234.50": -1234.5, "$(5)": -5, "−0.5": -0.5, "5-": -5, ".5": 0.5, "5.": 5, "+1.5E-3": 0.0015, "12,34,567.5": 1234567.5, "5 USD": 5, "2.5%": 0.025,
	} {
		if got, ok := parseNumber(cell, '.'); !ok || got.value != want {
			t.Errorf("%q is %v, %v; want %v", cell, got, ok, want)
		}
	}
	for _, cell := range []string{"1,23", "0,123", "1.2.3", "1 2", "0x10", "1_000", "--5", "(5", "110-16", "1e99", "5 bid", "1/2", "$", "M5"} {
		if got, ok := parseNumber(cell, '.'); ok {
			t.Errorf("%q is taken for %v", cell, got)
		}
	}
}

func TestOtherEvidenceSettlesADoubtfulMark(t *testing.T) {
	for _, c := range []struct {
		form   string
		layout Layout
		want   float64
	}{
		{"{2006-01-02},1.250,7", Layout{}, 1.25},
		{`{02.01.2006},"1.250","0,5%"`, Layout{}, 1250},
		{`{01/02/2006},"1,250","0.5%"`, Layout{}, 1250},
		{"{2006-01-02};1,250;7", Layout{Decimal: "comma"}, 1.25},
	} {
		head := "date,price,change\n"
		if c.layout.Decimal != "" {
			head = "date;price;change\n"
		}
		if got := mustRead(t, fileOf(t, head, c.form), c.layout).Values[0]; got != c.want {
			t.Errorf("%s gives %v; want %v", c.form, got, c.want)
		}
	}
}

func TestFeaturesMayBeSparseZeroOrNegative(t *testing.T) {
	path := write(t, ",date,mood,note,rate,flag\n0,2024-01-02,0,calm,,TRUE\n1,2024-01-03,-1.5,,5%,false\n2,2024-01-04,,x,,\n")
	all, err := ReadFeatures(path, Layout{})
	if err != nil || len(all) != 3 {
		t.Fatal(all, err)
	}
	got := all[0].Name + printed(all[0]) + all[1].Name + printed(all[1]) + printed(all[2])
	if want := "mooddate,price\n2024-01-02,0\n2024-01-03,-1.5\nratedate,price\n2024-01-03,0.05\ndate,price\n2024-01-02,1\n2024-01-03,0\n"; got != want {
		t.Errorf("got %q", got)
	}
	_, err = ReadFeatures(path, Layout{}, "note")
	wantError(t, err, "line 2:", `"calm"`)
	_, err = ReadFeatures(path, Layout{}, "moon")
	wantError(t, err, `"mood"`)
}
