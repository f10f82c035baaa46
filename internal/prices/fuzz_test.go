package prices

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// FuzzRead holds any bytes to this: the error names the file, or the series is sound
// and reads back the same from what shoal data prints.
func FuzzRead(f *testing.F) {
	clean := mustRead(f, fixture(f, "clean.csv"), Layout{}).Slice(0, 12)
	for _, d := range dialects {
		l := d.layout
		f.Add(d.head+strings.Join(rewrite(clean, d.form, d.shift), "")+d.foot, l.DateColumn, l.PriceColumn, l.DateFormat, l.Zone, l.Ticker)
	}
	f.Fuzz(func(t *testing.T, text, dateColumn, priceColumn, format, zone, ticker string) {
		s, err := read(text, Layout{DateColumn: dateColumn, PriceColumn: priceColumn, DateFormat: format, Zone: zone, Ticker: ticker})
		if err != nil {
			if message := err.Error(); !strings.HasPrefix(message, "f.csv") && !strings.Contains(message, "allowed:") {
				t.Fatalf("the error names no file: %s", message)
			}
			return
		}
		for i, v := range s.Values {
			if !(math.Abs(v) <= maxValue) || i > 0 && s.Times[i] <= s.Times[i-1] {
				t.Fatalf("row %d is %v at %s", i, v, s.Date(i))
			}
		}
		if year := s.Calendar().BarsAYear; !(year > 0) || math.IsInf(year, 0) {
			t.Fatalf("%v bars a year", year)
		}
		if again := mustRead(t, printed(s), Layout{}); !slices.Equal(again.Values, s.Values) {
			t.Fatalf("%s\nreads back as\n%s", printed(s), printed(again))
		}
	})
}

// BenchmarkRead should take at most 12 times as long for ten times the rows.
func BenchmarkRead(b *testing.B) {
	for _, rows := range []int{500_000, 5_000_000} {
		b.Run(fmt.Sprint(rows, " rows"), func(b *testing.B) {
			text, start := bytes.NewBufferString("Date,Open,Close,Volume\n"), time.Date(2010, 1, 1, 0, 0, 0, 0, time.UTC)
			for i := range rows {
				price := strconv.FormatFloat(100+math.Sin(float64(i)), 'f', 4, 64)
				fmt.Fprintf(text, "%s,%s,%s,%d\n", start.Add(time.Duration(i)*time.Minute).Format(time.DateTime), price, price, i%1000)
			}
			b.SetBytes(int64(text.Len()))
			path := write(b, text.String())
			for b.Loop() {
				if s, err := Read(path, Layout{}); err != nil || s.Len() != rows {
					b.Fatal(err)
				}
			}
		})
	}
}
