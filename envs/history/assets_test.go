package history

import (
	"archive/zip"
	"bytes"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shoal-rl/shoal/internal/settings"
)

// A universe has each ticker's price on each day, and NaN where there is none.
type universe map[string][]float64

func dayNumber(day int) string {
	return time.Date(2020, 1, 1+day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
}

func walkOf(seed uint64, days int) []float64 {
	random := rand.New(rand.NewPCG(seed, 1))
	walk := []float64{100}
	for len(walk) < days {
		walk = append(walk, math.Round(1e4*walk[len(walk)-1]*math.Exp(0.01*random.NormFloat64()))/1e4)
	}
	return walk
}

func blank(values []float64, from, to int) []float64 {
	for day := from; day < to; day++ {
		values[day] = math.NaN()
	}
	return values
}

// ragged has tickers that look like the names of columns, a late start, an early end, a hole and an asset that is too short.
func ragged() universe {
	return universe{
		"BRK.B": walkOf(1, 300), "LOW": blank(walkOf(2, 300), 250, 300), "SYM": blank(walkOf(3, 300), 0, 220),
		"7203.T": blank(walkOf(4, 300), 40, 42), "NEW": blank(walkOf(5, 300), 0, 296),
	}
}

func (u universe) tickers() []string { return slices.Sorted(maps.Keys(u)) }

// cell is a ticker's Close, Bid, Ask or Volume on a day.
func (u universe) cell(ticker, field string, day int) string {
	price := u[ticker][day]
	if math.IsNaN(price) {
		return ""
	}
	return fmt.Sprintf("%.4f", map[string]float64{"Close": price, "Bid": price - 0.25, "Ask": price + 0.25, "Volume": price * 10}[field])
}

var allFields = []string{"Close", "Bid", "Ask", "Volume"}

// wide has a header row for each of the functions, which name a column.
func (u universe) wide(fields []string, headers ...func(ticker, field string) string) string {
	var text strings.Builder
	line := func(first string, cell func(ticker, field string) string) {
		text.WriteString(first)
		for _, field := range fields {
			for _, ticker := range slices.Backward(u.tickers()) {
				text.WriteString("," + cell(ticker, field))
			}
		}
		text.WriteString("\n")
	}
	for _, header := range headers {
		line(header("Date", "Price"), header)
	}
	for day := range u[u.tickers()[0]] {
		line(dayNumber(day), func(ticker, field string) string { return u.cell(ticker, field, day) })
	}
	return text.String()
}

func (u universe) long(tickers ...string) string {
	var text strings.Builder
	text.WriteString("Date,Symbol," + strings.Join(allFields, ",") + "\n")
	for day := range u[tickers[0]] {
		for _, ticker := range tickers {
			if u.cell(ticker, "Close", day) == "" {
				continue
			}
			text.WriteString(dayNumber(day) + "," + ticker)
			for _, field := range allFields {
				text.WriteString("," + u.cell(ticker, field, day))
			}
			text.WriteString("\n")
		}
	}
	return text.String()
}

func (u universe) files() map[string]string {
	files := map[string]string{".DS_Store": "\x00\x01", "README.txt": "Fetched 2024-01-31, 5 files", "~$LOW.xlsx": "", "a.png": ""}
	for ticker := range u {
		files[ticker+".csv"] = u.long(ticker)
	}
	return files
}

func folderOf(t testing.TB, files map[string]string) string {
	folder := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func fileOf(t testing.TB, text string) string {
	return filepath.Join(folderOf(t, map[string]string{"prices.csv": text}), "prices.csv")
}

func zipOf(t *testing.T, files map[string]string) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for name, text := range files {
		w, err := archive.Create("daily/" + name)
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprint(w, text)
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return fileOf(t, packed.String())
}

func byTicker(ticker, _ string) string { return ticker }

func byField(_, field string) string { return field }

// layouts has the universe, with all its fields, in each layout.
func (u universe) layouts(t *testing.T) map[string]string {
	joined := func(format string) string {
		text := u.wide(allFields, func(ticker, field string) string { return fmt.Sprintf(format, ticker, field) })
		return fileOf(t, "Date"+text[len(fmt.Sprintf(format, "Date", "Price")):])
	}
	return map[string]string{
		"long": fileOf(t, u.long(u.tickers()...)), "folder": folderOf(t, u.files()), "zip": zipOf(t, u.files()),
		"fields above tickers": fileOf(t, u.wide(allFields, byField, byTicker)),
		"tickers above fields": fileOf(t, u.wide(allFields, byTicker, byField)),
		"ticker.field":         joined("%s.%s"), "field_ticker": joined("%[2]s_%[1]s"),
	}
}

// sourceOf takes keys and their values in turn.
func sourceOf(t testing.TB, file string, keys ...string) *Source {
	s := &Source{}
	settings.SetDefaults(s)
	s.File = file
	for _, key := range settings.Keys(s) {
		for i := 0; i < len(keys); i += 2 {
			if keys[i] != key.Name {
				continue
			}
			if err := key.Set(keys[i+1]); err != nil {
				t.Fatal(err)
			}
		}
	}
	return s
}

func panelOf(t testing.TB, file string, keys ...string) *Panel {
	t.Helper()
	panel, err := sourceOf(t, file, append([]string{"assets", "all"}, keys...)...).ReadAssets()
	if err != nil {
		t.Fatal(err)
	}
	return panel
}

func tickersOf(p *Panel) string {
	var names []string
	for _, h := range p.Assets {
		names = append(names, h.Price.Name)
	}
	return strings.Join(names, " ")
}

func TestEachLayoutGivesEveryAssetAsItsOwnFileDoes(t *testing.T) {
	u := ragged()
	u["LOW"][100] *= 100 // a bad tick
	for day := range 150 {
		u["BRK.B"][day] *= 4 // a split
	}
	mood := fileOf(t, "date,mood\n2020-01-05,1\n2020-03-02,2\n2020-09-20,3\n")
	keys := []string{"features", "[Volume, " + mood + "]", "bid_column", "Bid", "ask_column", "Ask", "splits", "adjust"}
	keys = append(keys, "from", "2020-01-03")
	for name, file := range u.layouts(t) {
		t.Run(name, func(t *testing.T) {
			panel := panelOf(t, file, keys...)
			notes := strings.Join(panel.Notes, "\n")
			if tickersOf(panel) != "7203.T BRK.B LOW SYM" || !strings.Contains(notes, "Left out NEW") || panel.Len() != 236 {
				t.Fatalf("it has %s at %d times, and the notes %s", tickersOf(panel), panel.Len(), notes)
			}
			for i, h := range panel.Assets {
				alone, err := sourceOf(t, fileOf(t, u.long(h.Price.Name)), keys...).Read()
				if err != nil {
					t.Fatal(err)
				}
				content := func(h *History) []any { return []any{h.Price.Times, h.Price.Values, h.HalfSpread, h.Features} }
				if !reflect.DeepEqual(content(h), content(alone)) {
					t.Errorf("%s differs from its own file", h.Price.Name)
				}
				for bar, at := range panel.Bars[i] {
					if panel.Date(int(at)) != h.Date(bar) {
						t.Fatalf("bar %d of %s is placed on %s", bar, h.Price.Name, panel.Date(int(at)))
					}
				}
			}
		})
	}
}

func TestAssetsComeByNameInAnyCase(t *testing.T) {
	u := universe{"aaa": walkOf(1, 30), "BBB": walkOf(2, 30)}
	if got := tickersOf(panelOf(t, fileOf(t, u.long("BBB", "aaa")))); got != "aaa BBB" {
		t.Errorf("the tickers are %s", got)
	}
}

func TestListedAssetsComeInTheirOrder(t *testing.T) {
	files := ragged().layouts(t)
	files["a column for each"] = fileOf(t, ragged().wide([]string{"Close"}, byTicker))
	for name, file := range files {
		panel := panelOf(t, file, "assets", "sym,7203.T")
		if tickersOf(panel) != "SYM 7203.T" || panel.Assets[0].Price.Values[0] != ragged()["SYM"][220] {
			t.Errorf("%s gives %s", name, tickersOf(panel))
		}
	}
}

func TestTablesAsPandasAndSpreadsheetsWriteThem(t *testing.T) {
	const rows = 12
	for name, c := range map[string]struct{ header, row, want string }{
		"merged fields":  {"Price,Close,,Open,\nTicker,A,B,A,B\nDate,,,,", "DATE,1,2,3,4", "A B"},
		"merged tickers": {",A,,B,\nDate,Open,Close,Open,Close", "DATE,3,1,4,2", "A B"},
		"row numbers":    {"Price,Date,Close,Close\nTicker,,A,B", "ROW,DATE,1,2", "A B"},
		"remarks":        {"Price,Close,Close,Remarks\nTicker,A,B,mine", "DATE,1,2,fine", "A B"},
		"tuples":         {`Date,"('Close', 'A')","('Close', 'B')"`, "DATE,1,2", "A B"},
		"numbers":        {"Date,1301.Close,1301.Open,7203.Close,7203.Open", "DATE,1,3,2,4", "1301 7203"},
		"melted":         {"Date,variable,value", "DATE,A,1\nDATE,B,2", "A B"},
		"stacked":        {"Date,,0", "DATE,NA,2\nDATE,A,1\nDATE,Z,", "A NA"},
		"other columns":  {"Date,A,Comment,Volume,B,", "DATE,1,fine,5,2,7", "A B"},
		"one asset":      {"Date,Open,Close,Volume", "DATE,3,1,5", "prices"},
	} {
		text := c.header + "\n"
		for row := range rows {
			text += strings.NewReplacer("DATE", dayNumber(row), "ROW", fmt.Sprint(row)).Replace(c.row) + "\n"
		}
		panel := panelOf(t, fileOf(t, text))
		for i, h := range panel.Assets {
			if tickersOf(panel) != c.want || h.Len() != rows || h.Price.Values[0] != float64(i+1) {
				t.Errorf("%s: of %s, asset %d has the prices %v", name, tickersOf(panel), i, h.Price.Values)
			}
		}
	}
}

func TestManyAssetsAreRefusedWithTheCause(t *testing.T) {
	u := ragged()
	wide := u.wide([]string{"Close"}, byTicker)
	long := u.long(u.tickers()...)
	split := ragged()
	for day := range 150 {
		split["LOW"][day] *= 4
	}
	weekly := ragged()
	for day := 0; day < 294; day += 7 {
		blank(weekly["BRK.B"], day+1, day+7)
	}
	crowd := universe{}
	for i := range 2001 {
		crowd[fmt.Sprint("T", i)] = []float64{1, 2}
	}
	bad := u.cell("LOW", "Close", 30)
	for _, c := range []struct {
		file, want string
		keys       []string
	}{
		{fileOf(t, wide), "assets: all", []string{"assets", "[]"}},
		{fileOf(t, u.long("LOW", "BRK.B")), "assets: all", []string{"assets", "[]"}},
		{fileOf(t, wide), `no asset "IBM"`, []string{"assets", "[LOW, IBM]"}},
		{fileOf(t, wide), "twice", []string{"assets", "[LOW, low]"}},
		{fileOf(t, wide), "hedge: many assets take no hedge", []string{"hedge", "x.csv"}},
		{fileOf(t, wide), "no asset that can be used", []string{"from", "2030-01-01"}},
		{fileOf(t, strings.Replace(wide, bad, "oops", 1)), `line 32: "oops" in column "LOW"`, nil},
		{fileOf(t, strings.Replace(long, bad, "oops", 1)), `(ticker "LOW")`, nil},
		{fileOf(t, strings.Replace(wide, "NEW", "LOW", 1)), "both have this ticker", nil},
		{fileOf(t, split.wide([]string{"Close"}, byTicker)), "(LOW) may have unadjusted splits: 4-for-1 on line 152", nil},
		{folderOf(t, weekly.files()), "the assets come at different rates", nil},
		{folderOf(t, map[string]string{"A.csv": wide, "A.csv.gz": wide}), "two files", nil},
		{folderOf(t, nil), "no price files", nil},
		{fileOf(t, crowd.long(crowd.tickers()...)), "limit of 2000", nil},
		{fileOf(t, crowd.wide([]string{"Close"}, byTicker)), "limit of 2000", nil},
	} {
		_, err := sourceOf(t, c.file, append([]string{"assets", "all"}, c.keys...)...).ReadAssets()
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("want %q, got %v", c.want, err)
		}
	}
}

func TestBestPairsFindsAPlantedPairFromItsRangeAlone(t *testing.T) {
	u := universe{}
	for i := range 12 {
		u[fmt.Sprintf("W%02d", i)] = walkOf(uint64(i), 600)
	}
	random := rand.New(rand.NewPCG(7, 7))
	gap := 0.0
	for day, price := range u["W03"] {
		gap = 0.7*gap + random.NormFloat64()
		u["W08"][day] = 2*price + gap
	}
	blank(u["W08"], 100, 103)
	u["COPY"] = u["W00"]
	panel := panelOf(t, folderOf(t, u.files()), "features", "[Volume]")
	pairs := panel.BestPairs(0, 400, 3)
	h, bars := panel.Paired(pairs[0])
	if names := h.Price.Name + h.Hedge.Name; len(pairs) != 3 || names != "W03W08" && names != "W08W03" {
		t.Fatalf("the best of %v is %s", pairs, names)
	}
	if h.Len() != 597 || bars[100] != 103 || math.Abs(h.Features[0].Values[100]-10*h.Price.Values[100]) > 1e-2 {
		t.Errorf("the pair has %d bars, of which bar 100 is at %d", h.Len(), bars[100])
	}

	for _, values := range u {
		blank(values, 400, 600)
	}
	if cut := panelOf(t, folderOf(t, u.files())).BestPairs(0, 400, 3); !slices.Equal(cut, pairs) {
		t.Errorf("later bars change the pairs from %v to %v", cut, pairs)
	}
	blank(u["W08"], 380, 400)
	for _, pair := range panelOf(t, folderOf(t, u.files())).BestPairs(0, 400, 6) {
		if pair.Price == 9 || pair.Hedge == 9 {
			t.Error("an asset that has stopped trading is in a pair")
		}
	}
}

// BenchmarkReadAssets reads 50 and 500 assets of 5,000 bars from each layout.
func BenchmarkReadAssets(b *testing.B) {
	for _, assets := range []int{50, 500} {
		u := universe{}
		for i := range assets {
			u[fmt.Sprint("T", i)] = walkOf(uint64(i), 5000)
		}
		for layout, write := range map[string]func() string{
			"wide":   func() string { return fileOf(b, u.wide([]string{"Close"}, byTicker)) },
			"long":   func() string { return fileOf(b, u.long(u.tickers()...)) },
			"folder": func() string { return folderOf(b, u.files()) },
		} {
			b.Run(fmt.Sprint(layout, "/", assets), func(b *testing.B) {
				file := write()
				for b.Loop() {
					panelOf(b, file)
				}
			})
		}
	}
}
