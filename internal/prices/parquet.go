package prices

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

const clockLayout = "15:04:05.999999999"

// writeParquet writes a Parquet table, below its columns' names. Columns of lists are left empty.
func (f *file) writeParquet(text *csvText) error {
	table, err := parquet.OpenFile(bytes.NewReader(f.text), int64(len(f.text)))
	if err != nil {
		return damaged("Parquet", err)
	}
	if err := checkParquetSize(table); err != nil {
		return err
	}
	var names []string
	var columns []parquet.LeafColumn
	for _, path := range table.Schema().Columns() {
		column, _ := table.Schema().Lookup(path...)
		names = append(names, strings.Join(path, "."))
		columns = append(columns, column)
	}
	for _, header := range pandasHeaders(names) {
		if err := text.add(header); err != nil {
			return err
		}
	}
	zones := pandasZones(table, names)

	reader := parquet.NewReader(table)
	rows := make([]parquet.Row, 256)
	cells := make([]string, len(columns))
	for {
		n, readErr := reader.ReadRows(rows)
		for _, row := range rows[:n] {
			clear(cells)
			for _, value := range row {
				c := value.Column()
				if !value.IsNull() && columns[c].MaxRepetitionLevel == 0 {
					cells[c] = parquetText(value, columns[c].Node.Type().LogicalType(), zones[c])
				}
			}
			if err := text.add(cells); err != nil {
				return err
			}
		}
		if errors.Is(readErr, io.EOF) {
			return nil
		}
		if readErr != nil {
			return damaged("Parquet", readErr)
		}
	}
}

func checkParquetSize(table *parquet.File) error {
	if table.NumRows() >= MaxLines {
		return errTooLong
	}
	size := 0.0
	for _, group := range table.Metadata().RowGroups {
		size += float64(group.TotalByteSize)
	}
	if size > MaxBytes {
		return errTooLarge
	}
	return nil
}

// pandasHeaders gives a row to each level of names such as ('Close', 'AAPL'), as pandas does in a CSV file.
func pandasHeaders(names []string) (headers [][]string) {
	for column, name := range names {
		levels := []string{name}
		if inner, ok := strings.CutPrefix(name, "('"); ok {
			levels = strings.SplitN(strings.TrimSuffix(inner, "')"), "', '", 3)
		}
		for level, part := range levels {
			if level == len(headers) {
				headers = append(headers, make([]string, len(names)))
			}
			headers[level][column] = part
		}
	}
	return headers
}

// pandasZones returns the zone that pandas noted for each column, or UTC. Parquet itself keeps
// none, and without it a daily bar at Tokyo's midnight would fall on the day before.
func pandasZones(table *parquet.File, names []string) []*time.Location {
	var notes struct {
		Columns []struct {
			Name     string `json:"field_name"`
			Metadata struct{ Timezone string }
		}
	}
	text, _ := table.Lookup("pandas")
	_ = json.Unmarshal([]byte(text), &notes) // other programs leave no notes
	zones := slices.Repeat([]*time.Location{time.UTC}, len(names))
	for _, column := range notes.Columns {
		if c := slices.Index(names, column.Name); c >= 0 && column.Metadata.Timezone != "" {
			zones[c] = cmp.Or(namedZone(column.Metadata.Timezone), time.UTC)
		}
	}
	return zones
}

// parquetText spells a value by what it stands for, or else by how it is stored.
func parquetText(value parquet.Value, logical *format.LogicalType, zone *time.Location) string {
	if logical == nil {
		return storedText(value)
	}
	switch kind := logical.Value.(type) {
	case *format.DateType:
		return time.Unix(0, 0).UTC().AddDate(0, 0, int(value.Int32())).Format(time.DateOnly)
	case *format.TimeType:
		return sinceEpoch(value.Int64(), kind.Unit).Format(clockLayout)
	case *format.TimestampType:
		if kind.IsAdjustedToUTC {
			return sinceEpoch(value.Int64(), kind.Unit).In(zone).Format(time.RFC3339Nano)
		}
		return sinceEpoch(value.Int64(), kind.Unit).Format(time.DateOnly + " " + clockLayout)
	case *format.DecimalType:
		return fmt.Sprintf("%de%d", unscaled(value), -kind.Scale)
	}
	return storedText(value)
}

func sinceEpoch(count int64, unit format.TimeUnit) time.Time {
	length := unit.Value.Duration()
	perSecond := int64(time.Second / length)
	return time.Unix(count/perSecond, count%perSecond*int64(length)).UTC()
}

// unscaled is a decimal's digits, which a long one stores in two's complement.
func unscaled(value parquet.Value) *big.Int {
	if kind := value.Kind(); kind == parquet.Int32 || kind == parquet.Int64 {
		return big.NewInt(value.Int64())
	}
	stored := value.ByteArray()
	n := new(big.Int).SetBytes(stored)
	if len(stored) > 0 && stored[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(stored))))
	}
	return n
}

func storedText(value parquet.Value) string {
	switch value.Kind() {
	case parquet.Double:
		return strconv.FormatFloat(value.Double(), 'f', -1, 64)
	case parquet.Float:
		return strconv.FormatFloat(float64(value.Float()), 'f', -1, 32)
	case parquet.Int96: // Spark's timestamp: nanoseconds of the day, and a Julian day
		const julianEpoch = 2440588
		stamp := value.Int96()
		days := int64(stamp[2]) - julianEpoch
		return time.Unix(days*86400, stamp.Int64()).UTC().Format(time.RFC3339Nano)
	case parquet.ByteArray, parquet.FixedLenByteArray:
		return strings.ReplaceAll(strings.ToValidUTF8(value.String(), "?"), "\x00", "?")
	}
	return value.String()
}
