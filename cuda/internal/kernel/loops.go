package kernel

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A loop that the compiler must keep, and a branch that only some warps take, say in
// a comment how often their bodies run. [Frequencies] reads those comments back.
const (
	tripsNote = "trips"
	warpsNote = "of the warps"
)

func loopHead(head string, trips float64) string {
	return fmt.Sprintf("#pragma unroll 1\n%s { // %g %s", head, trips, tripsNote)
}

// enclose is a step that puts others in braces, which its head opens.
func enclose(head string, trips int, body []*step) *step {
	l := &step{code: head, trips: trips, body: body, ordered: true}
	for _, s := range body {
		l.uses = append(l.uses, s.uses...)
	}
	return l
}

func loop(head string, trips int, body []*step) *step {
	return enclose(loopHead(head, float64(trips)), trips, body)
}

// each repeats body for a variable from 0 to count-1. Short loops are unrolled,
// without which the arrays that they index could not live in registers. The
// compiler could do that itself, but takes longer over it than over the copies.
func (g *generator) each(name string, count int, body func(i index)) {
	if count > unrolled {
		g.printf("#pragma unroll 4")
		g.printf("for (int %[1]s = 0; %[1]s < %d; %[1]s++) {", name, count)
		body(variable(name, count))
		g.printf("}")
		return
	}
	start := g.code.Len()
	placeholder := "$" + name
	body(variable(placeholder, count))
	code := string(g.code.Bytes()[start:])
	g.code.Truncate(start)
	if count > 1 && strings.Count(code, "\n") > 1 {
		code = "{\n" + code + "}\n"
	}
	for i := range count {
		g.code.WriteString(strings.ReplaceAll(code, placeholder, strconv.Itoa(i)))
	}
}

// repeat is a loop that is never unrolled. limit is a C expression that is at most count.
func (g *generator) repeat(name string, count int, limit any, body func(i index)) {
	if limit == 1 {
		g.printf("{")
	} else {
		g.printf("%s", loopHead(fmt.Sprintf("for (int %[1]s = 0; %[1]s < %v; %[1]s++)", name, limit), float64(count)))
	}
	body(variable(name, count))
	g.printf("}")
}

// spread shares items from 0 to limit-1 among the threads. limit is a C
// expression that is at most count.
func (g *generator) spread(count int, limit any, body func(item index)) {
	threads := g.class.threads
	share := float64(ceilDiv(count, warp)) / float64(ceilDiv(threads, warp))
	name := "thread"
	switch {
	case fmt.Sprint(limit) == fmt.Sprint(threads):
		g.printf("{")
	case count <= threads:
		// A compiler that saw how small the number is would work on it in 16 bits, which takes longer.
		g.printf("if (thread < %v) { // %g %s", limit, share, warpsNote)
		g.printf("const int thread = this_thread();")
	default:
		name = "item"
		g.printf("%s", loopHead(fmt.Sprintf("for (int item = thread; item < %v; item += %d)", limit, threads), share))
	}
	body(variable(name, count))
	g.printf("}")
}

// A Frequency says how often a line of a kernel runs, in one run of the program.
type Frequency struct {
	Trips float64 // the product of those of the loops around it
	Warps float64 // the share of the block's warps that reach it
	// Loop is the line of the outermost loop of the program around it, or 0.
	Loop int
}

var note = regexp.MustCompile(`\{ // (\S+) (` + tripsNote + `|` + warpsNote + `)$`)

// Frequencies has an entry for each line of a kernel's source, by its number. The head of a loop counts as inside it.
func Frequencies(source string) []Frequency {
	open := []Frequency{{Trips: 1, Warps: 1}}
	lines := []Frequency{open[0]}
	for line := range strings.SplitSeq(source, "\n") {
		f := open[len(open)-1]
		if match := note.FindStringSubmatch(line); match != nil {
			factor, _ := strconv.ParseFloat(match[1], 64) // which %g wrote
			if match[2] == tripsNote {
				f.Trips *= factor
			} else {
				f.Warps *= factor
			}
		}
		if f.Loop == 0 && strings.Contains(line, "for (int counter") {
			f.Loop = len(lines)
		}
		lines = append(lines, f)
		switch statement, _, _ := strings.Cut(line, "//"); strings.Count(statement, "{") - strings.Count(statement, "}") {
		case 1:
			open = append(open, f)
		case -1:
			open = open[:len(open)-1]
		}
	}
	return lines
}
