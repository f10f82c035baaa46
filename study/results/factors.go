package results

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/shoal-rl/shoal/figure"
)

// The files that a study of a panel adds.
const (
	FactorsFile  = "factors.csv"
	LoadingsFile = "loadings.csv"
	WorstFile    = "worst.csv"
)

// FactorFiles lists them.
func FactorFiles() []string { return []string{FactorsFile, LoadingsFile, WorstFile} }

// The columns that a supervised study has where they apply.
const (
	CeilingColumn = "ceiling_r2"
	AUCColumn     = "auc"
)

// Factors are what one seed of one agent makes of a panel, at the point of one of its verdicts.
type Factors struct {
	Agent   string `json:"agent"`
	Setting string `json:"setting"` // the label of the verdict's [DataCurve]
	Seed    int    `json:"seed"`    // the first that did not fail

	Assets []AssetFit `json:"assets"`
	Worst  []Miss     `json:"worst"` // the largest error first
	// Outline sums up Dates in a few stretches. [Read] leaves the dates themselves in their file.
	Outline Outline   `json:"outline"`
	Dates   []DateFit `json:"-"`
}

// An AssetFit is one row of loadings.csv.
type AssetFit struct {
	Name     string        `json:"name"`
	R2       Number        `json:"r2"`
	Loadings figure.Values `json:"loadings"` // in the asset's deviations, for one deviation of each factor
}

// A DateFit is one row of factors.csv.
type DateFit struct {
	Date    string
	Tested  bool
	Error   float32 // the root mean square over the assets, in their deviations
	Factors []float32
}

// A Miss is one row of worst.csv.
type Miss struct {
	Date    string `json:"date"`
	Asset   string `json:"asset"`
	Tested  bool   `json:"tested"`
	Value   Number `json:"value"`
	Rebuilt Number `json:"rebuilt"`
	Error   Number `json:"error"` // the value less its reconstruction, in the asset's deviations
	Planted bool   `json:"planted"`
}

// An Outline has one entry for each of some stretches of dates, in order.
type Outline struct {
	Ends      []string        `json:"ends"`       // each stretch's last date
	FirstTest int             `json:"first_test"` // the first stretch that ends in the test
	Sums      []figure.Values `json:"sums"`       // by factor: its running sum
	Errors    figure.Values   `json:"errors"`     // the largest in the stretch
}

// OutlineOf cuts dates into as many stretches as a chart can show.
func OutlineOf(dates []DateFit) Outline {
	const most = 150
	o := Outline{Sums: make([]figure.Values, len(dates[0].Factors))}
	sums := make([]float32, len(o.Sums))
	for stretch := range slices.Chunk(dates, (len(dates)-1)/most+1) {
		var largest float32
		for _, d := range stretch {
			largest = max(largest, d.Error)
			for i, x := range d.Factors {
				sums[i] += x
			}
		}
		for i, sum := range sums {
			o.Sums[i] = append(o.Sums[i], sum)
		}
		last := stretch[len(stretch)-1]
		o.Ends = append(o.Ends, last.Date)
		o.Errors = append(o.Errors, largest)
		if !last.Tested {
			o.FirstTest = len(o.Ends)
		}
	}
	return o
}

// Part names the rows that a date is among.
func Part(tested bool) string {
	if tested {
		return "test"
	}
	return "train"
}

// WriteFactors writes one of [FactorFiles]. An agent with fewer factors than another leaves the last columns empty.
func (r *Run) WriteFactors(w io.Writer, name string) error {
	var factors []string
	for _, f := range r.Summary.Factors {
		for len(factors) < len(f.Outline.Sums) {
			factors = append(factors, fmt.Sprint("factor_", len(factors)+1))
		}
	}
	header := slices.Concat([]string{"agent", "setting", "seed"}, map[string][]string{
		FactorsFile:  slices.Concat([]string{"date", "part", "error"}, factors),
		LoadingsFile: slices.Concat([]string{"asset", "r2"}, factors),
		WorstFile:    {"date", "part", "asset", "value", "rebuilt", "error", "planted"},
	}[name])

	out := csv.NewWriter(w)
	_ = out.Write(header) // the writer keeps its first error
	for _, f := range r.Summary.Factors {
		for _, fields := range f.rows(name) {
			row := make([]string, len(header))
			copy(row, append([]string{AsText(f.Agent), AsText(f.Setting), strconv.Itoa(f.Seed)}, fields...))
			_ = out.Write(row)
		}
	}
	out.Flush()
	return out.Error()
}

func (f Factors) rows(file string) (rows [][]string) {
	switch file {
	case FactorsFile:
		for _, d := range f.Dates {
			rows = append(rows, slices.Concat([]string{d.Date, Part(d.Tested)}, numberFields(d.Error), numberFields(d.Factors...)))
		}
	case LoadingsFile:
		for _, a := range f.Assets {
			rows = append(rows, slices.Concat([]string{AsText(a.Name)}, numberFields(a.R2), numberFields(a.Loadings...)))
		}
	case WorstFile:
		for _, m := range f.Worst {
			place := []string{m.Date, Part(m.Tested), AsText(m.Asset)}
			rows = append(rows, slices.Concat(place, numberFields(m.Value, m.Rebuilt, m.Error), []string{strconv.FormatBool(m.Planted)}))
		}
	}
	return rows
}

// numberFields leaves a missing value empty.
func numberFields[N ~float32 | ~float64](values ...N) []string {
	fields := make([]string, len(values))
	for i, x := range values {
		if Number(x).Known() {
			fields[i] = strconv.FormatFloat(float64(x), 'g', 6, 64)
		}
	}
	return fields
}
