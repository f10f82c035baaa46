package store

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/nlpodyssey/safetensors"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/graph/ir"
)

// A Field is an array of 32-bit words that each seed has. In a piece it is a
// tensor whose first axis is the seeds.
type Field struct {
	Name  string
	Int   bool
	Shape []int
}

// FieldsOf describes buffers, with a prefix to their names.
func FieldsOf(prefix string, buffers []*graph.Buffer) []Field {
	fields := make([]Field, len(buffers))
	for i, b := range buffers {
		fields[i] = Field{prefix + b.Name, b.Type == ir.Int, b.Shape}
	}
	return fields
}

// Size is the number of words for one seed.
func (f Field) Size() int { return ir.Size(f.Shape) }

// A Maker is what computed a seed.
type Maker struct {
	Device  string `json:"device"`
	Version string `json:"version"`
}

const then = ", then "

// Devices lists the devices that computed a part of the seed.
func (m Maker) Devices() []string { return strings.Split(m.Device, then) }

// Then is the maker of a seed whose training m began and next continued.
func (m Maker) Then(next Maker) Maker {
	join := func(before, now string) string {
		if before == "" || slices.Contains(strings.Split(before, then), now) {
			return cmp.Or(before, now)
		}
		return before + then + now
	}
	return Maker{join(m.Device, next.Device), join(m.Version, next.Version)}
}

// Every piece has these two fields. The second is a place in the list of makers
// that the metadata has under the same name.
var (
	seedField  = Field{Name: "seed", Int: true}
	makerField = Field{Name: "computed_by", Int: true}
)

// A tensor is fetched only when it is written, so that a piece is never in memory whole.
type tensor struct {
	Field
	words func() ([]uint32, error)
	err   *error
}

func (t tensor) DType() safetensors.DType {
	if t.Int {
		return safetensors.I32
	}
	return safetensors.F32
}

func (t tensor) Shape() []uint64 {
	shape := make([]uint64, len(t.Field.Shape))
	for i, n := range t.Field.Shape {
		shape[i] = uint64(n)
	}
	return shape
}

func (t tensor) DataLen() uint64 { return 4 * uint64(t.Size()) }

func (t tensor) Data() []byte {
	words, err := t.words()
	data, other := binary.Append(make([]byte, 0, 4*len(words)), binary.LittleEndian, words)
	*t.err = cmp.Or(*t.err, err, other)
	return data
}

func (f Field) over(seeds int) Field {
	return Field{f.Name, f.Int, append([]int{seeds}, f.Shape...)}
}

// pieceContent is what a piece is written from.
type pieceContent struct {
	seeds     []int
	makers    []Maker
	fields    []Field
	column    func(field int) ([]uint32, error) // seed after seed
	constants map[string][]float32
	metadata  map[string]string
}

func (d *Dir) writePiece(sub, key string, c pieceContent) (string, error) {
	var (
		fetching         error
		makers           []Maker
		numbers, indices []uint32
	)
	for i, seed := range c.seeds {
		if !slices.Contains(makers, c.makers[i]) {
			makers = append(makers, c.makers[i])
		}
		numbers = append(numbers, uint32(d.firstSeed+seed))
		indices = append(indices, uint32(slices.Index(makers, c.makers[i])))
	}
	tensors := map[string]tensor{}
	add := func(f Field, words []uint32) {
		tensors[f.Name] = tensor{f, func() ([]uint32, error) { return words, nil }, &fetching}
	}
	add(seedField.over(len(c.seeds)), numbers)
	add(makerField.over(len(c.seeds)), indices)
	for name, values := range c.constants {
		add(Field{Name: name, Shape: []int{len(values)}}, graph.Words(values))
	}
	for i, f := range c.fields {
		tensors[f.Name] = tensor{f.over(len(c.seeds)), func() ([]uint32, error) { return c.column(i) }, &fetching}
	}

	list, err := json.Marshal(makers)
	if err != nil {
		return "", err
	}
	metadata := map[string]string{makerField.Name: string(list)}
	if about := d.About[key]; about != "" {
		metadata["about"] = about
	}
	maps.Copy(metadata, c.metadata)
	stem := fmt.Sprintf("%s.%d-%d", key, slices.Min(numbers), slices.Max(numbers))
	path, err := d.putPiece(sub, stem, "safetensors", func(w io.Writer) error {
		return cmp.Or(safetensors.SerializeToWriter(tensors, metadata, w), fetching)
	})
	return path, cmp.Or(fetching, err) // a device's error is not the disk's
}
