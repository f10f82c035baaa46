// Package sass counts the machine instructions that a kernel issues, from the listing
// that nvdisasm prints with line information. It needs no GPU.
//
// An instruction counts once for each trip of the machine code's loops around it, and
// for each warp that reaches its line. The generator's comments give both. Of any other
// branch both sides count, and any other loop counts as one trip.
package sass

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/shoal-rl/shoal/cuda/internal/kernel"
)

// Counts holds the instructions that are issued, by opcode. A warp issues one for all its threads.
type Counts map[string]float64

// Total is the count of all opcodes.
func (c Counts) Total() (total float64) {
	for _, n := range c {
		total += n
	}
	return total
}

// TensorFLOPs counts the multiplications and additions on the tensor cores, where
// an instruction is a product of 16 by 8 by 8.
func (c Counts) TensorFLOPs() float64 { return c["HMMA"] * 2 * 16 * 8 * 8 }

// FusedFLOPs counts those of ordinary multiply-adds, for all 32 threads of a warp.
func (c Counts) FusedFLOPs() float64 { return c["FFMA"] * 2 * 32 }

func (c Counts) add(other Counts, times float64) {
	for opcode, n := range other {
		c[opcode] += n * times
	}
}

type instruction struct {
	opcode string
	callee string
	line   int // of the source, outside any inlined function
	// loopLine is that of the branch which closes the innermost loop around it, or 0.
	loopLine int
}

var (
	sourceLine      = regexp.MustCompile(`^\s*//## File .* line (\d+)$`)
	labelLine       = regexp.MustCompile(`^(\S+):$`)
	instructionLine = regexp.MustCompile("^\\s*/\\*[0-9a-f]+\\*/\\s+(@\\S+ )?([A-Z0-9_]+)[^`]*(?:`\\((.+)\\))?")
)

// parse returns each function's instructions, by its name.
func parse(listing string) map[string][]instruction {
	functions := map[string][]instruction{}
	labels := map[string]int{}
	name, line, afterExit := "", 0, false
	for text := range strings.SplitSeq(listing, "\n") {
		if match := sourceLine.FindStringSubmatch(text); match != nil {
			line, _ = strconv.Atoi(match[1]) // which is digits
		}
		if match := labelLine.FindStringSubmatch(text); match != nil && strings.HasPrefix(text, ".") {
			labels[match[1]] = len(functions[name])
		} else if match != nil {
			name = match[1]
			clear(labels)
		}
		match := instructionLine.FindStringSubmatch(text)
		if match == nil {
			continue
		}
		conditional := match[1] != ""
		opcode := match[2]
		target := match[3]
		in := instruction{opcode: opcode, line: line}
		if opcode == "CALL" {
			in.callee = target
		}
		functions[name] = append(functions[name], in)
		// A loop ends in a branch back that has a condition, or that follows a way out which
		// has one. Other branches back return from rare paths at the end of a function.
		if start, backward := labels[target]; backward && opcode == "BRA" && (conditional || afterExit) {
			closeLoop(functions[name][start:], line)
		}
		afterExit = conditional && target != ""
	}
	return functions
}

// closeLoop leaves alone the instructions of inner loops, which have been closed before.
func closeLoop(body []instruction, line int) {
	for i := range body {
		if body[i].loopLine == 0 {
			body[i].loopLine = line
		}
	}
}

type counter struct {
	functions map[string][]instruction
	lines     []kernel.Frequency
}

// issued counts what one instruction stands for, in one call of its function and for each warp of the block.
func (c counter) issued(in instruction) Counts {
	once := Counts{in.opcode: 1}
	for _, inner := range c.functions[in.callee] {
		once.add(c.issued(inner), 1)
	}
	all := Counts{}
	all.add(once, c.lines[in.loopLine].Trips*c.lines[in.line].Warps)
	return all
}

// CountCostliestLoop counts one trip of that loop of the program which issues most in all.
func CountCostliestLoop(listing, source string, warps int) Counts {
	c := counter{parse(listing), kernel.Frequencies(source)}
	loops := map[int]Counts{}
	for _, in := range c.functions[kernel.Name] {
		head := c.lines[in.line].Loop
		if loops[head] == nil {
			loops[head] = Counts{}
		}
		loops[head].add(c.issued(in), float64(warps))
	}
	costliest := 0 // which is all that is in no loop
	for head, counts := range loops {
		if counts.Total() > loops[costliest].Total() {
			costliest = head
		}
	}
	trip := Counts{}
	trip.add(loops[costliest], 1/c.lines[costliest].Trips)
	return trip
}
