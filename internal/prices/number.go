package prices

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/currency"
)

// maxValue leaves room to square a value in float32.
const maxValue = 1e18

var blanks = strings.Fields(`. - -- --- – — .. na n/a n.a. nd nan <na> null none nil \n #nv`)

// missing reports whether a cell is one of the ways to write that there is no value.
func missing(cell string) bool {
	if cell == "" || isDigit(rune(cell[0])) {
		return cell == ""
	}
	cell = strings.ToLower(cell)
	return slices.Contains(blanks, cell) || strings.HasPrefix(cell, "#n/a")
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func hasDigit(s string) bool { return strings.ContainsFunc(s, isDigit) }

func allDigits(s string) bool { return s != "" && strings.TrimLeftFunc(s, isDigit) == "" }

// A number is a cell's value and what was written around it.
type number struct {
	value float64
	unit  string // a currency, or one of multiples
}

// multiples may follow a feature, such as a volume, but never a price.
var multiples = map[string]float64{"%": 0.01, "K": 1e3, "M": 1e6, "B": 1e9}

// parseNumber reads a cell whose decimal mark is '.' or ','.
func parseNumber(cell string, mark byte) (number, bool) {
	start := strings.IndexFunc(cell, isDigit)
	end := strings.LastIndexFunc(cell, isDigit) + 1
	if start < 0 {
		return number{}, false
	}
	if start > 0 && cell[start-1] == mark {
		start--
	} else if end < len(cell) && cell[end] == mark {
		end++
	}
	sign, unit, ok := signAndUnit(cell[:start], cell[end:])
	if !ok {
		return number{}, false
	}
	digits, ok := ungroup(cell[start:end], mark)
	if !ok {
		return number{}, false
	}
	value, err := strconv.ParseFloat(digits, 64)
	value *= cmp.Or(multiples[unit], 1)
	return number{sign*value + 0, unit}, err == nil && math.Abs(value) <= maxValue // adding 0 turns −0 into 0
}

// signAndUnit reads the sign and the unit, as in -$5, $(5), 5- and 5 EUR.
func signAndUnit(before, after string) (sign float64, unit string, ok bool) {
	if before == "" && after == "" {
		return 1, "", true
	}
	var signs string
	unit = strings.Map(func(r rune) rune {
		switch {
		case strings.ContainsRune("+-−–()", r):
			signs += string(r)
		case !unicode.IsSpace(r):
			return r
		}
		return -1
	}, before+after)
	switch signs {
	case "", "+":
		sign = 1
	case "-", "−", "–", "()":
		sign = -1
	default:
		return 0, "", false
	}
	return sign, unit, unit == "" || multiples[unit] != 0 && strings.Contains(after, unit) || isCurrency(unit)
}

func isCurrency(unit string) bool {
	country := strings.TrimRightFunc(unit, func(r rune) bool { return unicode.Is(unicode.Sc, r) })
	if country != unit { // $, or US$
		return len(country) <= 2 && strings.TrimFunc(country, unicode.IsUpper) == ""
	}
	if slices.Contains([]string{"kr", "kr.", "zł", "Kč", "Ft", "Fr.", "円", "元"}, unit) {
		return true
	}
	_, err := currency.ParseISO(unit)
	return err == nil && unit == strings.ToUpper(unit)
}

// ungroup rewrites a number for strconv, if its thousands are grouped as they should be.
func ungroup(text string, mark byte) (string, bool) {
	whole, fraction, _ := strings.Cut(text, string(rune(mark)))
	if strings.Trim(fraction, "0123456789eE+-") != "" {
		return "", false
	}
	if strings.Trim(whole, "0123456789eE+-") == "" {
		if mark == ',' {
			text = strings.Replace(text, ",", ".", 1)
		}
		return text, true
	}
	divider := []rune(strings.TrimLeftFunc(whole, isDigit))[0]
	if !strings.ContainsRune(".,'’ \u00a0\u202f\u2009", divider) {
		return "", false
	}
	groups := strings.Split(whole, string(divider))
	for i, group := range groups {
		fits := len(group) == 3
		if i == 0 {
			fits = len(group) <= 3 && !strings.HasPrefix(group, "0")
		} else if i < len(groups)-1 && divider == ',' {
			fits = fits || len(group) == 2 // India's 1,00,000
		}
		if !fits || !allDigits(group) {
			return "", false
		}
	}
	return strings.Join(groups, "") + "." + fraction, true
}

// markOf returns the only decimal mark under which a cell is a number, if there is just one.
// A cell such as 1.234 is ambiguous: it is a different number under each.
func markOf(cell string) (mark byte, isAmbiguous bool) {
	point, isPoint := parseNumber(cell, '.')
	comma, isComma := parseNumber(cell, ',')
	switch {
	case isPoint && isComma:
		return 0, point != comma || strings.Contains(cell, "'") // 110'165 may be a bond in 32nds
	case isPoint:
		return '.', false
	case isComma:
		return ',', false
	}
	return 0, false
}

func isNumber(cell string) bool {
	_, isPoint := parseNumber(cell, '.')
	_, isComma := parseNumber(cell, ',')
	return isPoint || isComma
}

// booleans are the values of a feature that is a flag.
var booleans = map[string]float64{"false": 0, "true": 1}

func isValue(cell string) bool {
	_, isBoolean := booleans[strings.ToLower(cell)]
	return isBoolean || isNumber(cell)
}

// decimalMark finds the mark of the columns that are read.
func (t *table) decimalMark(columns []int) (byte, error) {
	switch t.Decimal {
	case "point", ".":
		return '.', nil
	case "comma", ",":
		return ',', nil
	case "":
	default:
		return 0, t.badOption("decimal", t.Decimal, "point or comma")
	}
	var ambiguous string
	var line int
	for r := range t.body() {
		if !hasDigit(r.cell(t.dates[0])) {
			continue
		}
		for _, c := range columns {
			mark, isAmbiguous := markOf(r.cell(c))
			if mark != 0 {
				return mark, nil
			}
			if isAmbiguous && ambiguous == "" {
				ambiguous = r.cell(c)
				line = r.line
			}
		}
	}
	if ambiguous == "" {
		return '.', nil
	}
	if mark := t.neighboursMark(); mark != 0 && !strings.Contains(ambiguous, "'") {
		return mark, nil
	}
	// Those who write 1.234 for a thousand separate cells with semicolons, or dates with points.
	if t.separator == ',' && !strings.ContainsAny(ambiguous, ",'") && strings.IndexByte(t.sample[0].cell(t.dates[0]), '.') != 2 {
		return '.', nil
	}
	return 0, t.errorAt(line, "%s may have a decimal mark or a thousands mark, and no other row tells which; set %s to point or comma",
		quote(ambiguous), t.option("decimal"))
}

// neighboursMark is the decimal mark of the other columns, if they agree on one.
func (t *table) neighboursMark() (found byte) {
	for _, r := range t.sample {
		for c, cell := range r.cells {
			if mark, _ := markOf(cell); mark != 0 && !slices.Contains(t.dates, c) {
				if found != 0 && mark != found {
					return 0
				}
				found = mark
			}
		}
	}
	return found
}
