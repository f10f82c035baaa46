package gymnasium

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/shoal-rl/shoal/envs"
)

// spaces are those parts of an [envs.Spec] that an environment declares.
type spaces struct {
	Features []envs.Feature // with no more than their levels
	Actions  int
	Choices  []int
	Controls []envs.Control
	Limit    int // 0 if it has none
}

func (s spaces) spec() envs.Spec {
	return envs.Spec{
		Features: slices.Clone(s.Features), Actions: s.Actions, Choices: s.Choices, Controls: s.Controls,
		Terminates: true, Limit: s.Limit,
	}
}

// A batch is an [envs.Batch] in a process of its own.
type batch struct {
	spaces
	process *process // nil after an error
	timeout time.Duration

	request []byte
	numbers []float32
	results []envs.Result
}

func (e *Env) open() (*batch, error) {
	arguments, err := e.arguments()
	if err != nil {
		return nil, err
	}
	b := &batch{timeout: time.Duration(e.Timeout * float64(time.Second))}
	if b.process, err = take(b.timeout); err != nil {
		return nil, err
	}
	reply, err := b.ask('o', arguments)
	if err != nil {
		return nil, err
	}
	return b, json.Unmarshal(reply, &b.spaces)
}

func (b *batch) ask(tag byte, payload []byte) ([]byte, error) {
	reply, err := b.process.ask(tag, payload, b.timeout)
	if err != nil {
		b.process = nil
	}
	return reply, err
}

// exchange sends the request, and reads a reply of so many numbers.
func (b *batch) exchange(tag byte, numbers int) error {
	reply, err := b.ask(tag, b.request)
	if err != nil {
		return err
	}
	b.numbers = slices.Grow(b.numbers[:0], numbers)[:numbers]
	_, err = binary.Decode(reply, binary.LittleEndian, b.numbers)
	return err
}

// put adds words to the request. Seeds lose their upper half, since many environments
// hand them to generators that take 32 bits.
func (b *batch) put(words ...uint64) {
	for _, word := range words {
		b.request = binary.LittleEndian.AppendUint32(b.request, uint32(word))
	}
}

func (b *batch) Reset(seeds []uint64) ([][]float32, error) {
	b.request = b.request[:0]
	b.put(seeds...)
	if err := b.exchange('r', len(seeds)*len(b.Features)); err != nil {
		return nil, err
	}
	return slices.Collect(slices.Chunk(b.numbers, len(b.Features))), nil
}

func (b *batch) Step(moves []envs.Move) ([]envs.Result, error) {
	b.request, b.results = b.request[:0], b.results[:0]
	for _, m := range moves {
		var last uint64
		if m.Last {
			last = 1
		}
		b.put(last, m.Seed)
		for _, x := range m.Row {
			b.put(uint64(math.Float32bits(x)))
		}
	}
	first := 3 + len(b.Features)
	if err := b.exchange('s', len(moves)*(first+len(b.Features))); err != nil {
		return nil, err
	}
	for row := range slices.Chunk(b.numbers, first+len(b.Features)) {
		outcome := envs.Outcome{Reward: float64(row[0]), Terminated: row[1] != 0, Truncated: row[2] != 0, Seen: row[3:first]}
		b.results = append(b.results, envs.Result{Outcome: outcome, First: row[first:]})
	}
	return b.results, nil
}

func (b *batch) Close() error {
	if b.process == nil {
		return nil
	}
	if _, err := b.ask('c', nil); err != nil {
		return err
	}
	b.process.release()
	b.process = nil
	return nil
}

// studyBatch is a batch within a study, whose errors name their keys in full.
type studyBatch struct{ *batch }

// prefixKey puts env. before the key that an error starts with.
func prefixKey(err error) error {
	if err != nil {
		return fmt.Errorf("env.%w", err)
	}
	return nil
}

func (r studyBatch) Reset(seeds []uint64) ([][]float32, error) {
	first, err := r.batch.Reset(seeds)
	return first, prefixKey(err)
}

// Step refuses to cut an episode at a limit that nobody asked for: its return would be wrong.
func (r studyBatch) Step(moves []envs.Move) ([]envs.Result, error) {
	results, err := r.batch.Step(moves)
	for i, result := range results {
		if r.Limit == 0 && moves[i].Last && !result.Terminated && !result.Truncated {
			return nil, prefixKey(fmt.Errorf("episode: an episode has lasted far longer than any in random play; %s", setEpisode))
		}
	}
	return results, prefixKey(err)
}
