// Package manual reads the README and the pages under docs, for tests that hold them to the program.
package manual

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A Block is a fenced block of a Markdown page.
type Block struct {
	Language string
	Text     string
}

var fenced = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

// Blocks returns a page's fenced blocks, in order.
func Blocks(t testing.TB, path string) []Block {
	t.Helper()
	var blocks []Block
	for _, match := range fenced.FindAllStringSubmatch(read(t, path), -1) {
		blocks = append(blocks, Block{Language: match[1], Text: match[2]})
	}
	return blocks
}

func read(t testing.TB, path string) string {
	t.Helper()
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

// Shows returns an error unless the output has the excerpt's words, in order and with gaps only where the excerpt has "…".
// White space does not count, and decimals need only be near each other.
func Shows(output, excerpt string) error {
	rest := strings.Fields(output)
	for part := range strings.SplitSeq(excerpt, "…") {
		words := strings.Fields(part)
		for len(rest) >= len(words) && !slices.EqualFunc(words, rest[:len(words)], agree) {
			rest = rest[1:]
		}
		if len(rest) < len(words) {
			return fmt.Errorf("the page shows\n%s\nbut the output is\n%s", strings.Trim(part, "\n"), output)
		}
		rest = rest[len(words):]
	}
	return nil
}

// Kernels that round differently can send a long training along another course.
// A figure may then move as it would with other seeds, and not just in its last digit.
const (
	relativeTolerance   = 0.1
	percentageTolerance = 2 // points, if that is less
)

// decimal matches a word such as "(0.0198" or "99.8%.", and captures what stands before the number, the number, and the rest.
var decimal = regexp.MustCompile(`^(\(?)(-?\d+\.\d+)(\D*)$`)

func agree(shown, printed string) bool {
	a, b := decimal.FindStringSubmatch(shown), decimal.FindStringSubmatch(printed)
	if a == nil || b == nil || a[1] != b[1] || a[3] != b[3] {
		return shown == printed
	}
	want, _ := strconv.ParseFloat(a[2], 64) // the pattern admits only numbers
	got, _ := strconv.ParseFloat(b[2], 64)
	tolerance := relativeTolerance * math.Abs(want)
	if strings.HasPrefix(a[3], "%") {
		tolerance = min(tolerance, percentageTolerance)
	}
	return math.Abs(got-want) <= tolerance
}
