package store

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nlpodyssey/safetensors"
)

// A piece is an open file, of which only the header and the seeds have been read.
type piece struct {
	*os.File
	start, size int64 // of the data, and of the file
	tensors     map[string]*safetensors.TensorInfo
	metadata    map[string]string
	seeds       []int
	makers      []Maker // by row
}

var errMalformed = errors.New("it is not a piece of a run")

// malformed is the error for a header that could not be read, unless that is because its file has gone.
func malformed(err error) error {
	if gone(err) {
		return err
	}
	return errMalformed
}

// withPiece opens a file, which may be damaged, for the time of a call.
func (d *Dir) withPiece(path string, use func(*piece) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // only read
	p := &piece{File: file}
	if err := p.readHeader(); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for row := range p.seeds {
		p.seeds[row] -= d.firstSeed
	}
	return use(p)
}

func (p *piece) readHeader() error {
	info, err := p.Stat()
	if err != nil {
		return err
	}
	var (
		length int64
		header safetensors.Metadata
		makers []Maker
	)
	if err := binary.Read(p, binary.LittleEndian, &length); err != nil {
		return malformed(err)
	}
	if err := json.NewDecoder(io.LimitReader(p, length)).Decode(&header); err != nil {
		return malformed(err)
	}
	p.start = 8 + length
	p.size = info.Size()
	p.tensors = header.Tensors()
	p.metadata = header.Metadata()
	seeds := p.tensors[seedField.Name]
	if seeds == nil || len(seeds.Shape) != 1 || seeds.Shape[0] > uint64(p.size) {
		return errMalformed
	}
	p.seeds = make([]int, seeds.Shape[0])
	if !p.has([]Field{seedField, makerField}) || json.Unmarshal([]byte(p.metadata[makerField.Name]), &makers) != nil {
		return errMalformed
	}
	numbers, err := p.read(seedField, 0, len(p.seeds))
	indices, other := p.read(makerField, 0, len(p.seeds))
	if err != nil || other != nil || slices.ContainsFunc(indices, func(i uint32) bool { return int(i) >= len(makers) }) {
		return malformed(errors.Join(err, other))
	}
	for row := range p.seeds {
		p.seeds[row] = int(numbers[row])
		p.makers = append(p.makers, makers[indices[row]])
	}
	return nil
}

// has reports whether the piece holds the fields. One that another version wrote may not.
func (p *piece) has(fields []Field) bool {
	return !slices.ContainsFunc(fields, func(f Field) bool {
		got := p.tensors[f.Name]
		want := tensor{Field: f.over(len(p.seeds))}
		return got == nil || got.DType != want.DType() || !slices.Equal(got.Shape, want.Shape())
	})
}

// read returns a field for some neighbouring rows.
func (p *piece) read(f Field, first, rows int) ([]uint32, error) {
	words := make([]uint32, rows*f.Size())
	at := p.start + int64(p.tensors[f.Name].DataOffsets[0]) + 4*int64(first)*int64(f.Size())
	return words, binary.Read(io.NewSectionReader(p, at, 4*int64(len(words))), binary.LittleEndian, words)
}

// gather returns a field for some of the piece's seeds, in their order.
func (p *piece) gather(f Field, rows []int) (words []uint32, err error) {
	for len(rows) > 0 {
		run := 1
		for run < len(rows) && rows[run] == rows[0]+run {
			run++
		}
		more, err := p.read(f, rows[0], run)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.Name(), err)
		}
		words = append(words, more...)
		rows = rows[run:]
	}
	return words, nil
}

// scan visits a key's intact pieces that have some wanted seed.
// A shard thus reads no more than the headers of the others' pieces.
func (d *Dir) scan(sub, key string, wanted func(seed int) bool, visit func(*piece) error) error {
	paths, err := d.list(sub, key)
	if err != nil {
		return err
	}
	for _, path := range paths {
		unwanted := false
		_ = d.withPiece(path, func(p *piece) error { // If the header cannot be read, the checksum decides below.
			var first, last int
			_, err := fmt.Sscanf(strings.TrimPrefix(filepath.Base(path), key), ".%d-%d", &first, &last)
			matchesName := err == nil && len(p.seeds) > 0 && slices.Min(p.seeds) == first-d.firstSeed && slices.Max(p.seeds) == last-d.firstSeed
			unwanted = matchesName && !slices.ContainsFunc(p.seeds, wanted)
			return nil
		})
		if unwanted {
			continue
		}
		intact, err := d.verify(path)
		if intact {
			err = d.withPiece(path, visit)
		}
		if err != nil && !gone(err) {
			return err
		}
	}
	return nil
}
