package cli

import (
	"cmp"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// An output is standard output with the first error in writing to it. [Main] fails on
// that error, so a command need not check its own printing.
type output struct {
	io.Writer
	err error
}

func (o *output) Write(text []byte) (int, error) {
	n, err := o.Writer.Write(text)
	o.err = cmp.Or(o.err, err)
	return n, err
}

// printAligned prints text whose columns are separated by tabs.
func printAligned(w io.Writer, text string) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, text)
	_ = table.Flush() // see output
}

func printLines(w io.Writer, lines []string) {
	for _, line := range lines {
		fmt.Fprintln(w, line)
	}
}

// printAccount says how an environment or a task read its files, if it has any.
func printAccount(log io.Writer, source any) {
	if reader, ok := source.(interface{ Account() []string }); ok {
		printLines(log, reader.Account())
	}
}

// notices returns a function that prints each sentence on a line.
func notices(log io.Writer) func(string) {
	return func(sentence string) { fmt.Fprintln(log, sentence) }
}

func count(n int, noun string) string { return english.Plural(n, noun, noun+"s") }

func commas(n int) string { return humanize.Comma(int64(n)) }
