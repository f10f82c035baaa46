package results

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A row is the content of one line of a table.
type row struct {
	agent, test string
	point, seed int
	step        int
	status      Status
	figures     []float64 // one for each of the table's metrics
}

// A column writes one field of a row, and reads it back if it has a parse.
// The others follow from the record and the row's place.
type column struct {
	name  string
	text  func(*row) string
	parse func(*row, string) error
}

var (
	agentColumn = column{name: "agent", text: func(r *row) string { return asText(r.agent) }}
	testColumn  = column{name: "test", text: func(r *row) string { return asText(r.test) }}
	seedColumn  = wholeColumn("seed", func(r *row) *int { return &r.seed })
	stepColumn  = wholeColumn("step", func(r *row) *int { return &r.step })
	pointColumn = wholeColumn("point", func(r *row) *int { return &r.point })

	statusColumn = column{"status", func(r *row) string { return r.status.String() }, func(r *row, text string) error {
		i := slices.Index(statusNames, text)
		if i < 0 {
			return fmt.Errorf("%q is no status", text)
		}
		r.status = Status(i)
		return nil
	}}
)

func wholeColumn(name string, field func(*row) *int) column {
	return column{name: name, text: func(r *row) string { return strconv.Itoa(*field(r)) }}
}

func figureColumns(metrics []Metric) []column {
	columns := make([]column, len(metrics))
	for i, m := range metrics {
		columns[i] = column{m.Name, func(r *row) string { return formatValue(r.figures[i]) }, func(r *row, text string) (err error) {
			if r.figures[i] = math.NaN(); text != "" {
				r.figures[i], err = strconv.ParseFloat(text, 32)
			}
			return err
		}}
	}
	return columns
}

// axisColumns returns the columns that say where in the grid a row is: those of
// the axes that name their column, and the rest after the point's number.
func (rec *Record) axisColumns() (named, rest []column) {
	for i, axis := range rec.Axes {
		value := func(r *row) string {
			text := rec.Points[r.point].Values[i]
			if _, err := strconv.ParseFloat(text, 64); err != nil {
				return asText(text)
			}
			return text
		}
		switch axis.Column {
		case SignalColumn:
			named = slices.Insert(named, 0, column{name: axis.Column, text: value})
		case ExamplesColumn:
			named = append(named, column{name: axis.Column, text: value})
		default:
			rest = append(rest, column{name: axis.Key, text: value})
		}
	}
	if len(rest) > 0 {
		rest = slices.Insert(rest, 0, pointColumn)
	}
	return named, rest
}

// A table is the layout of a CSV file.
type table struct {
	columns []column
	metrics []Metric
}

func (rec *Record) scoresTable() table {
	metrics := stored(rec.Metrics)
	named, rest := rec.axisColumns()
	figures := figureColumns(metrics)
	if rec.Task == Supervised {
		return table{slices.Concat([]column{agentColumn}, named, []column{seedColumn}, figures, []column{statusColumn}, rest), metrics}
	}
	return table{slices.Concat([]column{agentColumn}, named, []column{seedColumn, testColumn, statusColumn}, figures, rest), metrics}
}

func (rec *Record) curvesTable() table {
	metrics := stored(rec.CurveMetrics)
	named, rest := rec.axisColumns()
	return table{slices.Concat([]column{agentColumn}, named, []column{seedColumn, stepColumn}, figureColumns(metrics), rest), metrics}
}

func stored(metrics []Metric) []Metric {
	return slices.DeleteFunc(slices.Clone(metrics), func(m Metric) bool { return m.Utility != nil })
}

func (t table) header() []string {
	names := make([]string, len(t.columns))
	for i, c := range t.columns {
		names[i] = c.name
	}
	return names
}

// A walk visits a table's rows in the file's order, each with the places where
// its status and its figures are kept. A place is nil if the row has no such thing.
type walk func(visit func(r *row, status *Status, figures []*float64) error) error

func (t table) write(w io.Writer, rows walk) error {
	out, fields := csv.NewWriter(w), t.header()
	if err := out.Write(fields); err != nil {
		return err
	}
	figures := make([]float64, len(t.metrics))
	err := rows(func(r *row, status *Status, places []*float64) error {
		if r.figures = figures; status != nil {
			r.status = *status
		}
		for i, place := range places {
			if figures[i] = math.NaN(); place != nil {
				figures[i] = *place
			}
		}
		for i, c := range t.columns {
			fields[i] = c.text(r)
		}
		return out.Write(fields)
	})
	out.Flush()
	return errors.Join(err, out.Error())
}

func (t table) read(file io.Reader, rows walk) error {
	in := csv.NewReader(file)
	in.ReuseRecord = true
	if header, err := in.Read(); err != nil || !slices.Equal(header, t.header()) {
		return fmt.Errorf("line 1 is not the header %s", strings.Join(t.header(), ","))
	}
	figures := make([]float64, len(t.metrics))
	err := rows(func(r *row, status *Status, places []*float64) error {
		r.figures = figures
		if err := t.readRow(in, r); err != nil {
			return err
		}
		if status != nil {
			*status = r.status
		}
		for i, place := range places {
			if place != nil {
				*place = figures[i]
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if _, err := in.Read(); !errors.Is(err, io.EOF) {
		return fmt.Errorf("it has more rows than %s lists", RecordFile)
	}
	return nil
}

func (t table) readRow(in *csv.Reader, r *row) error {
	fields, err := in.Read()
	if errors.Is(err, io.EOF) {
		return fmt.Errorf("it ends before seed %d of %s", r.seed, r.agent)
	} else if err != nil {
		return err
	}
	for i, c := range t.columns {
		if c.parse != nil {
			err = c.parse(r, fields[i])
		} else if want := c.text(r); fields[i] != want {
			err = fmt.Errorf("%q stands where %q belongs", fields[i], want)
		}
		if err != nil {
			line, _ := in.FieldPos(i)
			return fmt.Errorf("line %d: %s: %w", line, c.name, err)
		}
	}
	return nil
}

// asText keeps a spreadsheet from running a name as a formula.
func asText(name string) string {
	if strings.IndexAny(name, "=+-@'") == 0 {
		return "'" + name
	}
	return name
}

func formatValue(x float64) string {
	if math.IsNaN(x) {
		return ""
	}
	return strconv.FormatFloat(x, 'f', -1, 32)
}
