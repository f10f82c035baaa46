package results

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A row is one line of a table. It points to where the run keeps its status and its
// values, so that one list of rows serves writing and reading.
type row struct {
	agent, test, fold string
	point, seed, step int
	chosen            bool
	status            *Status
	validation        *float64   // nil unless the agent is tuned
	values            []*float64 // one for each of the table's metrics; nil if the agent lacks it
}

// A column writes one field of a row, and reads it back if it has a parse.
// The others follow from the record and the row's place.
type column struct {
	name  string
	text  func(*row) string
	parse func(*row, string) error
}

var (
	agentColumn = column{name: "agent", text: func(r *row) string { return AsText(r.agent) }}
	testColumn  = column{name: "test", text: func(r *row) string { return AsText(r.test) }}
	seedColumn  = column{name: "seed", text: func(r *row) string { return strconv.Itoa(r.seed) }}
	stepColumn  = column{name: "step", text: func(r *row) string { return strconv.Itoa(r.step) }}
	pointColumn = column{name: "point", text: func(r *row) string { return strconv.Itoa(r.point) }}

	chosenColumn     = column{name: "chosen", text: func(r *row) string { return strconv.FormatBool(r.chosen) }}
	validationColumn = figureColumn("validation", func(r *row) *float64 { return r.validation })

	statusColumn = column{"status", func(r *row) string { return r.status.String() }, func(r *row, text string) error {
		i := slices.Index(statusNames, text)
		if i < 0 {
			return fmt.Errorf("%q is no status", text)
		}
		*r.status = Status(i)
		return nil
	}}
)

// figureColumn leaves a missing value empty. It reads into a value that starts as NaN.
func figureColumn(name string, figure func(*row) *float64) column {
	text := func(r *row) string {
		if figure(r) == nil || math.IsNaN(*figure(r)) {
			return ""
		}
		return strconv.FormatFloat(*figure(r), 'f', -1, 32)
	}
	parse := func(r *row, text string) (err error) {
		if figure(r) != nil && text != "" {
			*figure(r), err = strconv.ParseFloat(text, 32)
		}
		return err
	}
	return column{name, text, parse}
}

func metricColumns(metrics []Metric) (columns []column) {
	for i, m := range stored(metrics) {
		columns = append(columns, figureColumn(m.Name, func(r *row) *float64 { return r.values[i] }))
	}
	return columns
}

// showsChoice reports whether the tables have the columns validation and chosen. Those of a grid have, from format 3 on.
func (rec *Record) showsChoice() bool {
	return rec.Format >= 3 && slices.ContainsFunc(rec.Axes, func(a Axis) bool { return a.Column == "" })
}

// settingText leaves a number as it is, and keeps any other value of a key from being taken for a formula.
func settingText(value string) string {
	if _, err := strconv.ParseFloat(value, 64); err != nil {
		return AsText(value)
	}
	return value
}

// axisColumns returns the columns that say where in the grid a row is: those of
// the axes that name their column, and the rest after the point's number.
func (rec *Record) axisColumns() (named, rest []column) {
	for i, axis := range rec.Axes {
		value := func(r *row) string { return settingText(rec.Points[r.point].Values[i]) }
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

// A table is the layout of a CSV file, with its rows in the file's order.
type table struct {
	columns []column
	rows    iter.Seq[*row]
}

func (r *Run) scoresTable() table {
	named, rest := r.Record.axisColumns()
	metrics := metricColumns(r.Record.Metrics)
	scores := slices.Concat([]column{seedColumn, testColumn, statusColumn}, metrics)
	if named != nil { // a study of data curves, which has one test
		scores = slices.Concat([]column{seedColumn}, metrics, []column{statusColumn})
	}
	if r.Record.showsChoice() {
		rest = append(rest, validationColumn, chosenColumn)
	}
	return table{slices.Concat([]column{agentColumn}, named, scores, rest), r.scoreRows}
}

func (r *Run) curvesTable() table {
	named, rest := r.Record.axisColumns()
	metrics := metricColumns(r.Record.CurveMetrics)
	if r.Record.showsChoice() {
		rest = append(rest, chosenColumn)
	}
	if slices.ContainsFunc(r.Record.Curves, func(c CurveShape) bool { return c.Fold != "" }) {
		rest = append(rest, column{name: "fold", text: func(r *row) string { return r.fold }})
	}
	return table{slices.Concat([]column{agentColumn}, named, []column{seedColumn, stepColumn}, metrics, rest), r.curveRows}
}

// stored returns the metrics that have a column.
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

func (t table) write(w io.Writer) error {
	out := csv.NewWriter(w)
	fields := t.header()
	_ = out.Write(fields) // the writer keeps its first error
	for r := range t.rows {
		for i, c := range t.columns {
			fields[i] = c.text(r)
		}
		if err := out.Write(fields); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

func (t table) read(file io.Reader) error {
	in := csv.NewReader(file)
	in.ReuseRecord = true
	if header, err := in.Read(); err != nil || !slices.Equal(header, t.header()) {
		return fmt.Errorf("line 1 is not the header %s", strings.Join(t.header(), ","))
	}
	for r := range t.rows {
		if err := t.readRow(in, r); err != nil {
			return err
		}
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

// AsText keeps a spreadsheet from running a name as a formula.
func AsText(name string) string {
	if strings.IndexAny(name, "=+-@'") == 0 {
		return "'" + name
	}
	return name
}
