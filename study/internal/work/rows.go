package work

import (
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"sync"
	"time"

	"github.com/shoal-rl/shoal/study/internal/store"
)

// jobRows tracks which rows of one job exist. It hands every row to the job, and
// saves each new one in the run folder.
type jobRows struct {
	job    Job
	layout Layout
	wanted func(seed int) bool

	policies *store.Table   // nil without a folder, or with nothing to learn
	scores   []*store.Table // by trial; each is nil without a folder

	mu     sync.Mutex
	seeds  []seedState
	tested [][]bool // by trial, then seed
	makers map[store.Maker][]bool
}

type seedState struct {
	trained, failed bool
	policy          uint32 // the checksum of its weights, which its scores must match
}

// readRows plans a job, and takes the rows that the folder has of it.
func readRows(job Job, dir *store.Dir, seeds int, wanted func(seed int) bool) (*jobRows, error) {
	r := &jobRows{job: job, layout: job.Plan(), wanted: wanted, seeds: make([]seedState, seeds), makers: map[store.Maker][]bool{}}
	r.scores = make([]*store.Table, len(r.layout.Trials))
	for range r.layout.Trials {
		r.tested = append(r.tested, make([]bool, seeds))
	}
	if dir == nil {
		return r, nil
	}
	if r.layout.Training != nil {
		r.policies = dir.Table(*r.layout.Training)
		if err := r.policies.Scan(wanted, r.takePolicy); err != nil {
			return nil, err
		}
	}
	for trial, schema := range r.layout.Trials {
		r.scores[trial] = dir.Table(schema)
		if err := r.scores[trial].Scan(wanted, func(row store.Row) bool { return r.takeScore(trial, row) }); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (r *jobRows) takePolicy(row store.Row) bool {
	r.seeds[row.Seed] = seedState{trained: true, policy: row.Policy}
	r.record(row)
	r.job.Trained(row)
	return true
}

// takeScore refuses the score of a policy that was lost. Another device may have
// trained the seed again since, to other weights.
func (r *jobRows) takeScore(trial int, row store.Row) bool {
	if e := r.seeds[row.Seed]; r.layout.Training != nil && (!e.trained || e.policy != row.Policy) {
		return false
	}
	r.tested[trial][row.Seed] = true
	r.record(row)
	r.job.(Tester).Tested(trial, row)
	return true
}

// record notes what computed a row, and whether its seed has failed.
func (r *jobRows) record(row store.Row) {
	if r.makers[row.By] == nil {
		r.makers[row.By] = make([]bool, len(r.seeds))
	}
	r.makers[row.By][row.Seed] = true
	r.seeds[row.Seed].failed = r.seeds[row.Seed].failed || row.Status != 0
}

func (r *jobRows) addPolicies(rows []store.Row) error {
	if r.layout.Training == nil {
		return nil
	}
	var bytes []byte
	for i, row := range rows {
		for _, words := range row.Words {
			bytes, _ = binary.Append(bytes[:0], binary.LittleEndian, words) // words are of a fixed size
			rows[i].Policy = crc32.Update(rows[i].Policy, crc32.IEEETable, bytes)
		}
	}
	return r.add(r.policies, rows, r.takePolicy)
}

func (r *jobRows) addScores(trial int, rows []store.Row) error {
	return r.add(r.scores[trial], rows, func(row store.Row) bool { return r.takeScore(trial, row) })
}

func (r *jobRows) add(table *store.Table, rows []store.Row, take func(store.Row) bool) error {
	r.mu.Lock()
	for _, row := range rows {
		take(row)
	}
	r.mu.Unlock()
	if table == nil {
		return nil
	}
	return table.Add(rows)
}

// each calls do on every table, the policies first.
func (r *jobRows) each(do func(*store.Table) error) (err error) {
	for _, table := range append([]*store.Table{r.policies}, r.scores...) {
		if table != nil {
			err = cmp.Or(err, do(table))
		}
	}
	return err
}

func (r *jobRows) flush(age time.Duration) error {
	return r.each(func(t *store.Table) error { return t.Flush(age) })
}

// failed counts the seeds that are done, and have failed in training or in a test.
func (r *jobRows) failed() (n int) {
	for seed, e := range r.seeds {
		if e.failed && r.untested(seed) == nil {
			n++
		}
	}
	return n
}

// untested lists the trials that a seed lacks.
func (r *jobRows) untested(seed int) (trials []int) {
	for trial, tested := range r.tested {
		if !tested[seed] {
			trials = append(trials, trial)
		}
	}
	return trials
}

// left lists the wanted seeds that are not done: those that go through Train, and
// those whose saved policies lack a trial.
func (r *jobRows) left() (untrained, untested []int, done int) {
	for seed, e := range r.seeds {
		switch {
		case !r.wanted(seed):
		case r.untested(seed) == nil && (e.trained || r.layout.Training == nil):
			done++
		case e.trained:
			untested = append(untested, seed)
		default:
			untrained = append(untrained, seed)
		}
	}
	return untrained, untested, done
}
