package kernel

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// An index is a C expression for a position in an array: a constant plus
// variables times strides, none of them negative. Knowing each variable's range
// lets most divisions be done here. The compiler would leave them in the inner
// loops, and would not see which accesses are neighbours.
type index struct {
	offset int
	terms  []term
}

// A term is stride times a C expression whose value is from 0 to count-1.
type term struct {
	code          string
	count, stride int
}

func variable(code string, count int) index {
	if count == 1 {
		return index{}
	}
	return index{terms: []term{{code, count, 1}}}
}

func (x index) plus(y index) index {
	return index{x.offset + y.offset, slices.Concat(x.terms, y.terms)}
}

func (x index) times(factor int) index {
	if factor == 0 {
		return index{}
	}
	y := index{x.offset * factor, slices.Clone(x.terms)}
	for i := range y.terms {
		y.terms[i].stride *= factor
	}
	return y
}

// count is one more than the largest value.
func (x index) count() int {
	count := x.offset + 1
	for _, t := range x.terms {
		count += (t.count - 1) * t.stride
	}
	return count
}

func (x index) div(d int) index { quotient, _ := x.divide(d); return quotient }
func (x index) mod(d int) index { _, remainder := x.divide(d); return remainder }

func (x index) divide(d int) (quotient, remainder index) {
	whole, rest := x.split(d)
	if rest.count() <= d {
		return whole, rest
	}
	// Terms too small to reach a factor of d cannot change the quotient.
	factor := 1
	for _, t := range rest.terms {
		if _, below := rest.split(t.stride); d%t.stride == 0 && below.count() <= t.stride {
			factor = max(factor, t.stride)
		}
	}
	above, below := rest.split(factor)
	d /= factor
	quotient = variable(fmt.Sprintf("(%s / %d)", above.operand(), d), (above.count()-1)/d+1)
	remainder = variable(fmt.Sprintf("(%s %% %d)", above.operand(), d), d)
	return whole.plus(quotient), remainder.times(factor).plus(below)
}

// split writes x as whole·d + rest, with every multiple of d in whole.
func (x index) split(d int) (whole, rest index) {
	whole.offset = x.offset / d
	rest.offset = x.offset % d
	for _, t := range x.terms {
		if t.stride%d == 0 {
			whole.terms = append(whole.terms, term{t.code, t.count, t.stride / d})
		} else {
			rest.terms = append(rest.terms, t)
		}
	}
	return whole, rest
}

func (x index) String() string {
	var order, parts []string
	strides := map[string]int{}
	for _, t := range x.terms {
		if strides[t.code] == 0 {
			order = append(order, t.code)
		}
		strides[t.code] += t.stride
	}
	for _, code := range order {
		if strides[code] > 1 {
			code += " * " + strconv.Itoa(strides[code])
		}
		parts = append(parts, code)
	}
	if x.offset != 0 || len(parts) == 0 {
		parts = append(parts, strconv.Itoa(x.offset))
	}
	return strings.Join(parts, " + ")
}

// operand is String in a form that any C operator can follow or precede.
func (x index) operand() string {
	if len(x.terms) == 0 || len(x.terms) == 1 && x.offset == 0 && x.terms[0].stride == 1 {
		return x.String()
	}
	return "(" + x.String() + ")"
}
