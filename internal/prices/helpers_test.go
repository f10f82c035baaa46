package prices

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

func read(text string, l Layout) (*Series, error) { return readPrices("f.csv", []byte(text), l) }

func mustRead(t testing.TB, text string, l Layout) *Series {
	t.Helper()
	s, err := read(text, l)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func write(t testing.TB, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "f.csv")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func printed(s *Series) string {
	text := "date,price\n"
	for i, v := range s.Values {
		text += s.Date(i) + "," + strconv.FormatFloat(v, 'f', -1, 64) + "\n"
	}
	return text
}

func fixture(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// rewrite writes each bar of a series in a form. In it {…} is a layout of Go's for the time;
// {s}, {ms}, {ns} and {serial} count from an epoch; {c}, {o}, {h} and {l} are the close and
// three prices near it; and {c|G|D} is the close with a thousands mark G and a decimal mark D.
func rewrite(s *Series, form string, shift time.Duration) (lines []string) {
	for i, price := range s.Values {
		at, line := time.Unix(0, s.Times[i]).UTC().Add(shift), ""
		for k, part := range strings.Split(strings.ReplaceAll(form, "}", "{"), "{") {
			field, known := map[string]any{
				"s": at.Unix(), "ms": at.UnixMilli(), "ns": at.UnixNano(), "serial": at.Unix()/86400 + 25569, "i": i,
				"c": price, "o": int(price) - 1, "h": int(price) + 3, "l": int(price) - 4,
			}[part]
			switch marks := strings.Split(part, "|"); {
			case k%2 == 0:
				line += part
			case known:
				line += fmt.Sprint(field)
			case len(marks) == 3:
				digits := strings.Replace(fmt.Sprintf("%.2f", price), ".", marks[2], 1)
				if price >= 1000 {
					digits = digits[:1] + marks[1] + digits[1:]
				}
				line += digits
			default:
				line += at.Format(part)
			}
		}
		lines = append(lines, line+"\n")
	}
	return lines
}

// fileOf is clean.csv's series under a head, in a form.
func fileOf(t testing.TB, head, form string) string {
	return head + strings.Join(rewrite(mustRead(t, fixture(t, "clean.csv"), Layout{}), form, 0), "")
}

// withLine puts text in the place of a line, counted from 1.
func withLine(file string, line int, text string) string {
	return strings.Join(slices.Replace(strings.Split(file, "\n"), line-1, line, text), "\n")
}

// bars is a series that counts from 0, at those of some even steps that pass a test.
func bars(from string, step time.Duration, steps int, keep func(time.Time) bool) *Series {
	start, err := time.Parse(time.DateTime, from)
	if err != nil {
		panic(err)
	}
	s := &Series{clock: localTimes}
	for i := range steps {
		if at := start.Add(time.Duration(i) * step); keep == nil || keep(at) {
			s.Times, s.Values = append(s.Times, at.UnixNano()), append(s.Values, float64(s.Len()))
		}
	}
	return s
}

// stamped reads a series back from a file in which its times are written in a form.
func stamped(t testing.TB, s *Series, form string, l Layout) *Series {
	t.Helper()
	return mustRead(t, "time,price\n"+strings.Join(rewrite(s, form+",{c}", 0), ""), l)
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v; want one with %q", err, part)
		}
	}
}
