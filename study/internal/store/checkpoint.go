package store

import (
	"maps"
	"os"
	"slices"
	"strconv"
	"sync"
)

const iterationsKey, backlogName = "iterations", "backlog"

// Checkpoints are the states of one key's seeds that are under way. A file holds
// one wave, and is removed once each of its seeds has a later state or is
// finished. Its methods are safe for concurrent use.
type Checkpoints struct {
	dir     *Dir
	key     string
	edition string
	fields  []Field

	mu     sync.Mutex
	latest map[int]state
}

type checkpoint struct {
	path       string
	iterations int
	needed     int // the seeds that still need the file
}

type state struct {
	*checkpoint
	row int
}

// Checkpoints finds the latest state of each wanted seed that is not finished. For the edition, see [Schema].
func (d *Dir) Checkpoints(key, edition string, fields []Field, wanted, finished func(seed int) bool) (*Checkpoints, error) {
	c := &Checkpoints{dir: d, key: key, edition: edition, fields: fields, latest: map[int]state{}}
	var register []func() // once the files are closed, since Windows removes no open one
	err := d.scan(checkpoints, key, wanted, func(p *piece) error {
		iterations, err := strconv.Atoi(p.metadata[iterationsKey])
		usable := err == nil && p.has(fields) && p.metadata[editionKey] == edition
		needs := func(seed int) bool { return !wanted(seed) || usable && !finished(seed) }
		register = append(register, func() { c.register(&checkpoint{path: p.Name(), iterations: iterations}, p.seeds, needs) })
		return nil
	})
	for _, do := range register {
		do()
	}
	return c, err
}

// register makes a file the latest state of each seed that needs it, unless that has a later one.
func (c *Checkpoints) register(file *checkpoint, seeds []int, needs func(seed int) bool) {
	file.needed = len(seeds)
	for row, seed := range seeds {
		before, known := c.latest[seed]
		superseded := file
		if needs(seed) && (!known || before.iterations < file.iterations) {
			c.latest[seed] = state{file, row}
			superseded = before.checkpoint
		}
		c.release(superseded)
	}
}

func (c *Checkpoints) release(file *checkpoint) {
	if file == nil {
		return
	}
	file.needed--
	if file.needed == 0 && c.dir.lock != nil {
		_ = os.Remove(file.path) // the next run tries again
	}
}

// Release drops the states of some seeds, whose finished rows are on the disk.
func (c *Checkpoints) Release(seeds []int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, seed := range seeds {
		c.release(c.latest[seed].checkpoint)
		delete(c.latest, seed)
	}
}

// Group divides seeds into those that have a state, by file, and the rest.
func (c *Checkpoints) Group(seeds []int) (begun [][]int, fresh []int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	groups := map[*checkpoint][]int{}
	for _, seed := range seeds {
		groups[c.latest[seed].checkpoint] = append(groups[c.latest[seed].checkpoint], seed)
	}
	fresh = groups[nil]
	delete(groups, nil)
	return slices.SortedFunc(maps.Values(groups), slices.Compare), fresh
}

// A Mark is what a checkpoint says of a wave beside its fields.
type Mark struct {
	Iterations int      // that are done
	By         []Maker  // by seed
	Backlog    []uint32 // equally many words for each seed, one seed after another
}

// Load hands over the state of some seeds of one group, field by field. If they have
// none, the mark is empty.
func (c *Checkpoints) Load(seeds []int, put func(field int, words []uint32) error) (mark Mark, err error) {
	return c.load(seeds, c.fields, put)
}

// LoadLast is [Checkpoints.Load] for the last field alone.
func (c *Checkpoints) LoadLast(seeds []int) (last []uint32, mark Mark, err error) {
	mark, err = c.load(seeds, c.fields[len(c.fields)-1:], func(_ int, words []uint32) error {
		last = words
		return nil
	})
	return last, mark, err
}

func (c *Checkpoints) load(seeds []int, fields []Field, put func(field int, words []uint32) error) (mark Mark, err error) {
	c.mu.Lock()
	file := c.latest[seeds[0]].checkpoint
	rows := make([]int, len(seeds))
	for i, seed := range seeds {
		rows[i] = c.latest[seed].row
	}
	c.mu.Unlock()
	if file == nil {
		return mark, nil
	}
	mark.Iterations = file.iterations
	opened := false
	err = c.dir.withPiece(file.path, func(p *piece) error {
		opened = true
		for _, row := range rows {
			mark.By = append(mark.By, p.makers[row])
		}
		for i, f := range fields {
			words, err := p.gather(f, rows)
			if err == nil {
				err = put(i, words)
			}
			if err != nil {
				return err
			}
		}
		if backlog := p.tensors[backlogName]; backlog != nil {
			mark.Backlog, err = p.gather(Field{Name: backlogName, Shape: []int{int(backlog.Shape[1])}}, rows)
		}
		return err
	})
	if !opened && gone(err) { // Another shard has trained the same seeds further, so these start over.
		return Mark{}, nil
	}
	return mark, err
}

// Save writes the state of a wave, which it asks for field by field.
func (c *Checkpoints) Save(seeds []int, mark Mark, column func(field int) ([]uint32, error)) error {
	metadata := map[string]string{iterationsKey: strconv.Itoa(mark.Iterations), editionKey: c.edition}
	piece := pieceContent{seeds: seeds, makers: mark.By, fields: c.fields, metadata: metadata}
	if len(mark.Backlog) > 0 {
		piece.fields = append(slices.Clip(c.fields), Field{backlogName, true, []int{len(mark.Backlog) / len(seeds)}})
	}
	piece.column = func(field int) ([]uint32, error) {
		if field == len(c.fields) {
			return mark.Backlog, nil
		}
		return column(field)
	}
	path, err := c.dir.writePiece(checkpoints, c.key, piece)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.register(&checkpoint{path: path, iterations: mark.Iterations}, seeds, func(int) bool { return true })
	return nil
}
