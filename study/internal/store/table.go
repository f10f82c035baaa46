package store

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sync"
	"time"
)

// A Schema says what is kept of each seed under one key.
type Schema struct {
	Folder string // Policies, Scores or Starts
	Key    string // covers all that the rows depend on but the seed; it has no dot
	Fields []Field
	// Edition, unless empty, stands for code that the rows depend on. Rows of another edition
	// do not count, and compacting drops them.
	Edition string
	// Constants and Metadata are the same for every seed, and go into every piece.
	Constants map[string][]float32
	Metadata  map[string]string
}

// A Row is what is kept of one seed.
type Row struct {
	Seed   int
	Status uint32 // 0 unless the seed has failed
	Policy uint32 // a checksum of the weights that the row has, or was computed from
	By     Maker
	Words  [][]uint32 // by field
}

// Word is how a row keeps a figure, which loses all but float32's digits.
func Word(figure float64) uint32 { return math.Float32bits(float32(figure)) }

// Figure is the inverse of [Word].
func Figure(word uint32) float64 { return float64(math.Float32frombits(word)) }

const editionKey = "edition"

var rowFields = []Field{{Name: "status", Int: true}, {Name: "policy", Int: true}}

// pieceWords is the size at which a piece is full. It bounds memory, too.
const pieceWords = 1 << 19

// maxWaiting bounds the memory of small rows, which take far more there than in a piece.
const maxWaiting = 4096

// A Table is the rows of one key. Its methods are safe for concurrent use.
type Table struct {
	// Saved, unless nil, is told which seeds have reached the disk.
	Saved func(seeds []int)

	dir      *Dir
	schema   Schema
	fields   []Field // the schema's, and then rowFields
	rowWords int

	mu        sync.Mutex
	pieces    []*pieceRows
	locations map[int]rowLocation
	waiting   []Row
	since     time.Time // when the first waiting row was added
}

// pieceRows says which rows of a piece a table uses.
type pieceRows struct {
	path  string
	rows  int
	seeds []int // of the rows that count; the others were found elsewhere first, or refused
}

type rowLocation struct {
	*pieceRows
	row int
}

// Table returns a table that knows no rows until it is scanned.
func (d *Dir) Table(schema Schema) *Table {
	t := &Table{dir: d, schema: schema, fields: slices.Concat(schema.Fields, rowFields), locations: map[int]rowLocation{}}
	for _, f := range t.fields {
		t.rowWords += f.Size()
	}
	return t
}

// Scan offers each wanted seed's rows to accept, until it takes one.
func (t *Table) Scan(wanted func(seed int) bool, accept func(Row) bool) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.dir.scan(t.schema.Folder, t.schema.Key, wanted, func(p *piece) error {
		h := &pieceRows{path: p.Name(), rows: len(p.seeds)}
		if t.schema.Edition != "" && p.metadata[editionKey] != t.schema.Edition {
			t.pieces = append(t.pieces, h)
			return nil
		}
		if !p.has(t.fields) {
			return nil
		}
		all := make([]int, len(p.seeds))
		for i := range all {
			all[i] = i
		}
		rows, err := t.read(p, all)
		for i, row := range rows {
			// A seed that is not wanted now still counts, so that compacting keeps it.
			if _, known := t.locations[row.Seed]; !known && (!wanted(row.Seed) || accept(row)) {
				t.locations[row.Seed] = rowLocation{h, i}
				h.seeds = append(h.seeds, row.Seed)
			}
		}
		t.pieces = append(t.pieces, h)
		return err
	})
}

func (t *Table) read(p *piece, which []int) ([]Row, error) {
	columns := make([][]uint32, len(t.fields))
	for i, f := range t.fields {
		var err error
		if columns[i], err = p.gather(f, which); err != nil {
			return nil, err
		}
	}
	rows := make([]Row, len(which))
	own := len(t.schema.Fields)
	for i, at := range which {
		rows[i] = Row{Seed: p.seeds[at], Status: columns[own][i], Policy: columns[own+1][i], By: p.makers[at], Words: make([][]uint32, own)}
		for field, f := range t.schema.Fields {
			rows[i].Words[field] = columns[field][i*f.Size():][:f.Size():f.Size()]
		}
	}
	return rows, nil
}

// Get reads rows that Scan has accepted, in rising order of their seeds.
func (t *Table) Get(seeds []int) ([]Row, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.get(seeds)
}

func (t *Table) get(seeds []int) (all []Row, err error) {
	which := map[*pieceRows][]int{}
	for _, seed := range seeds {
		at := t.locations[seed]
		which[at.pieceRows] = append(which[at.pieceRows], at.row)
	}
	for h, rows := range which {
		err := t.dir.withPiece(h.path, func(p *piece) error {
			more, err := t.read(p, rows)
			all = append(all, more...)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return sorted(all), nil
}

func sorted(rows []Row) []Row {
	slices.SortFunc(rows, func(a, b Row) int { return cmp.Compare(a.Seed, b.Seed) })
	return rows
}

// Add takes new rows. They reach the disk when they fill a piece, are many, or are flushed.
func (t *Table) Add(rows []Row) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, row := range rows {
		if len(t.waiting) == 0 {
			t.since = time.Now()
		}
		t.waiting = append(t.waiting, row)
		if t.full(len(t.waiting)) || len(t.waiting) == maxWaiting {
			if err := t.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *Table) full(rows int) bool { return rows*t.rowWords >= pieceWords }

// Flush writes the rows that are waiting, if the first has waited at least that long.
func (t *Table) Flush(age time.Duration) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.waiting) == 0 || time.Since(t.since) < age {
		return nil
	}
	return t.flush()
}

func (t *Table) flush() error {
	h, err := t.write(sorted(t.waiting))
	if err != nil {
		return err
	}
	t.waiting = nil
	if t.Saved != nil {
		t.Saved(h.seeds)
	}
	return nil
}

func (t *Table) write(rows []Row) (*pieceRows, error) {
	c := pieceContent{fields: t.fields, constants: t.schema.Constants, metadata: map[string]string{}}
	maps.Copy(c.metadata, t.schema.Metadata)
	if t.schema.Edition != "" {
		c.metadata[editionKey] = t.schema.Edition
	}
	for _, row := range rows {
		c.seeds = append(c.seeds, row.Seed)
		c.makers = append(c.makers, row.By)
	}
	c.column = func(field int) ([]uint32, error) {
		words := make([]uint32, 0, len(rows)*t.fields[field].Size())
		for _, row := range rows {
			if extra := field - len(row.Words); extra >= 0 {
				words = append(words, [...]uint32{row.Status, row.Policy}[extra])
			} else {
				words = append(words, row.Words[field]...)
			}
		}
		return words, nil
	}
	path, err := t.dir.writePiece(t.schema.Folder, t.schema.Key, c)
	if err != nil {
		return nil, err
	}
	h := &pieceRows{path, len(rows), c.seeds}
	for i, seed := range h.seeds {
		t.locations[seed] = rowLocation{h, i}
	}
	// The same rows make the same file, which is then known once.
	t.pieces = append(slices.DeleteFunc(t.pieces, func(other *pieceRows) bool { return other.path == path }), h)
	return h, nil
}

// Compact joins small pieces into full ones, and drops the rows that do not count.
// Only the writer of the whole study may call it.
func (t *Table) Compact() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	loose := slices.DeleteFunc(slices.Clone(t.pieces), func(h *pieceRows) bool { return t.full(h.rows) && len(h.seeds) == h.rows })
	if len(loose) == 1 && len(loose[0].seeds) == loose[0].rows {
		return nil
	}
	var seeds []int
	for _, h := range loose {
		seeds = append(seeds, h.seeds...)
	}
	slices.Sort(seeds)
	written := map[string]bool{}
	for some := range slices.Chunk(seeds, (pieceWords-1)/t.rowWords+1) {
		rows, err := t.get(some)
		if err != nil {
			return err
		}
		h, err := t.write(rows)
		if err != nil {
			return err
		}
		written[h.path] = true
	}
	for _, h := range loose {
		if !written[h.path] {
			if err := remove(h.path); err != nil {
				return err
			}
		}
	}
	t.pieces = slices.DeleteFunc(t.pieces, func(h *pieceRows) bool { return slices.Contains(loose, h) })
	return nil
}
