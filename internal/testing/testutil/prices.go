package testutil

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// Day is the date of a row of a [PriceFile].
func Day(row int) string {
	return time.Date(2000, 1, 1+row, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
}

// PriceFile writes a row for each day from 2000-01-01 on, under the header date,close, and returns the file's path.
func PriceFile(t testing.TB, dir, name string, values []float64) string {
	t.Helper()
	var text strings.Builder
	text.WriteString("date,close\n")
	for row, value := range values {
		fmt.Fprintf(&text, "%s,%v\n", Day(row), value)
	}
	path := filepath.Join(dir, name)
	Must(t, os.WriteFile(path, []byte(text.String()), 0o666))
	return path
}

// Reverting draws a price that keeps the share phi of its distance from a mean, with shocks of 1.
func Reverting(seed uint64, bars int, mean, phi float64) []float64 {
	random := rand.New(rand.NewPCG(seed, 0))
	values := make([]float64, bars)
	spread := 0.0
	for bar := range values {
		values[bar] = mean + spread
		spread = phi*spread + random.NormFloat64()
	}
	return values
}
