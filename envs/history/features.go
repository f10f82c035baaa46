package history

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/shoal-rl/shoal/internal/prices"
)

// featureFile splits an entry of Features. The file is empty for a column of the price file.
func featureFile(entry string) (file, column string) {
	for _, extension := range prices.Extensions {
		if strings.HasSuffix(entry, extension) {
			return entry, ""
		}
		if name, column, ok := strings.Cut(entry, extension+":"); ok {
			return name + extension, column
		}
	}
	return "", entry
}

func (s *Source) computes(entry string) bool { return s.hasIndicators && isIndicator(entry) }

// ownColumn is the column of the price file that an entry of Features names, or is empty.
func (s *Source) ownColumn(entry string) string {
	if file, column := featureFile(entry); cmp.Or(file, s.File) == s.File && !s.computes(entry) {
		return column
	}
	return ""
}

// FeatureFiles lists the files that entries of Features name, each once.
func (s *Source) FeatureFiles() (files []string) {
	for _, entry := range s.Features {
		if file, _ := featureFile(entry); file != "" && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files
}

// MoveFeatures changes the path of each of [Source.FeatureFiles].
func (s *Source) MoveFeatures(move func(file string) string) {
	s.Features = slices.Clone(s.Features)
	for i, entry := range s.Features {
		if file, _ := featureFile(entry); file != "" {
			s.Features[i] = move(file) + entry[len(file):]
		}
	}
}

// withFeatures leaves out the bars before every feature has a value, since one
// could be made up for them only from later ones.
func (s *Source) withFeatures(h *History, read func(entry string) ([]*prices.Series, error)) (*History, error) {
	first := 0
	for _, entry := range slices.DeleteFunc(slices.Clone(s.Features), s.computes) {
		columns, err := read(entry)
		if err != nil {
			return nil, err
		}
		if count := len(h.Features) + len(columns); count > MaxFeatures {
			return nil, fmt.Errorf("%s brings them to %d; allowed: up to %d, so name single columns as FILE.csv:COLUMN",
				entry, count, MaxFeatures)
		}
		for _, column := range columns {
			known, err := s.addFeature(h, entry, column)
			if err != nil {
				return nil, err
			}
			first = max(first, known)
		}
	}
	var names []string
	for _, f := range h.Features {
		names = append(names, f.Name)
	}
	for _, name := range s.KnownAtStamp {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("none is named %q, as known_at_stamp has it; allowed: %s",
				name, cmp.Or(strings.Join(names, ", "), "an empty list"))
		}
	}
	if first > 0 {
		h.Account = append(h.Account, fmt.Sprintf("the first %d bars are left out, since a feature is not yet known", first))
	}
	return h.Slice(first, h.Len()), nil
}

// addFeature adds a column that an entry of Features names, and returns the first bar at which it is known.
func (s *Source) addFeature(h *History, entry string, column *prices.Series) (known int, err error) {
	values, waited, err := column.AsOf(h.Price, slices.Contains(s.KnownAtStamp, column.Name))
	if err != nil {
		return 0, err
	}
	known = sort.Search(len(values), func(bar int) bool { return !math.IsNaN(values[bar]) })
	if h.Len()-known < prices.MinRows {
		return 0, prices.TooFew(fmt.Errorf("%s starts on %s, and the prices end on %s; allowed: a feature that is known for at least %d bars",
			entry, column.Date(0), h.Date(h.Len()-1), prices.MinRows))
	}
	if err := checkSizes(column); err != nil {
		return 0, err
	}
	account := fmt.Sprintf("the feature %s runs from %s to %s", column.Name, column.Date(0), column.Date(column.Len()-1))
	if waited > 0 {
		account += fmt.Sprintf("; each value counts from %s after its stamp", waited)
		h.Notes = append(h.Notes, fmt.Sprintf("The feature %s is coarser than the bars, "+
			"so each value counts from the end of its period, %s after its stamp. "+
			"If its stamps say when it was published, list it in known_at_stamp.", column.Name, waited))
	}
	if overdue(column, h.Price, waited) {
		h.Notes = append(h.Notes, fmt.Sprintf("The feature %s ends on %s, so later bars see that value.",
			column.Name, column.Date(column.Len()-1)))
	}
	h.Features = append(h.Features, Feature{column.Name, values})
	h.Account = append(h.Account, account)
	return known, nil
}

func (s *Source) readFeature(entry string) ([]*prices.Series, error) {
	if column := s.ownColumn(entry); column != "" {
		return prices.ReadFeatures(s.File, s.priceLayout(), column)
	}
	file, column := featureFile(entry)
	var columns []string
	if column != "" {
		columns = append(columns, column)
	} else if file == "" {
		return nil, errors.New("an entry is empty; allowed: a column, FILE.csv or FILE.csv:COLUMN")
	}
	return prices.ReadFeatures(file, s.featureLayout(), columns...)
}

// overdue reports whether the bars go on after a feature's next value was due.
func overdue(feature, bars *prices.Series, waited prices.Period) bool {
	gaps := []int64{0}
	for i := 1; i < feature.Len(); i++ {
		gaps = append(gaps, feature.Times[i]-feature.Times[i-1])
	}
	slices.Sort(gaps)
	return bars.Times[bars.Len()-1]-feature.Times[feature.Len()-1]-int64(waited) >= max(1, gaps[len(gaps)/2])
}
