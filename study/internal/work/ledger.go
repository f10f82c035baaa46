package work

import (
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"sync"
	"time"

	"github.com/shoal-rl/shoal/study/internal/store"
)

// A ledger is what is known of one job's seeds. It hands each row to the job, and
// each fresh one to the folder.
type ledger struct {
	job    Job
	layout Layout
	wanted func(seed int) bool

	policies *store.Table   // nil without a folder, or with nothing to learn
	scores   []*store.Table // by trial; nil without a folder

	mu     sync.Mutex
	seeds  []entry
	tested [][]bool // by trial, then seed
	makers map[store.Maker][]bool
}

type entry struct {
	trained, failed bool
	policy          uint32 // the checksum that its tests must bear
}

// openLedger plans a job, and takes the rows that the folder has of it.
func openLedger(job Job, dir *store.Dir, seeds int, wanted func(seed int) bool) (*ledger, error) {
	l := &ledger{job: job, layout: job.Plan(), wanted: wanted, seeds: make([]entry, seeds), makers: map[store.Maker][]bool{}}
	for range l.layout.Trials {
		l.tested = append(l.tested, make([]bool, seeds))
	}
	if dir == nil {
		return l, nil
	}
	if l.layout.Training != nil {
		l.policies = dir.Table(*l.layout.Training)
		if err := l.policies.Scan(wanted, l.takePolicy); err != nil {
			return nil, err
		}
	}
	for trial, schema := range l.layout.Trials {
		l.scores = append(l.scores, dir.Table(schema))
		if err := l.scores[trial].Scan(wanted, func(row store.Row) bool { return l.takeScore(trial, row) }); err != nil {
			return nil, err
		}
	}
	return l, nil
}

func (l *ledger) takePolicy(row store.Row) bool {
	l.seeds[row.Seed] = entry{trained: true, policy: row.Policy}
	l.note(row)
	l.job.Trained(row)
	return true
}

// takeScore refuses the score of a policy that was lost. Another device may have
// trained the seed again since, to other weights.
func (l *ledger) takeScore(trial int, row store.Row) bool {
	if e := l.seeds[row.Seed]; l.layout.Training != nil && (!e.trained || e.policy != row.Policy) {
		return false
	}
	l.tested[trial][row.Seed] = true
	l.note(row)
	l.job.(Tester).Tested(trial, row)
	return true
}

func (l *ledger) note(row store.Row) {
	if l.makers[row.By] == nil {
		l.makers[row.By] = make([]bool, len(l.seeds))
	}
	l.makers[row.By][row.Seed] = true
	l.seeds[row.Seed].failed = l.seeds[row.Seed].failed || row.Status != 0
}

func (l *ledger) addPolicies(rows []store.Row) error {
	if l.layout.Training == nil {
		return nil
	}
	var bytes []byte
	for i, row := range rows {
		for _, words := range row.Words {
			bytes, _ = binary.Append(bytes[:0], binary.LittleEndian, words) // words are of a fixed size
			rows[i].Policy = crc32.Update(rows[i].Policy, crc32.IEEETable, bytes)
		}
	}
	return l.add(l.policies, rows, l.takePolicy)
}

func (l *ledger) addScores(trial int, rows []store.Row) error {
	var table *store.Table
	if l.scores != nil {
		table = l.scores[trial]
	}
	return l.add(table, rows, func(row store.Row) bool { return l.takeScore(trial, row) })
}

func (l *ledger) add(table *store.Table, rows []store.Row, take func(store.Row) bool) error {
	l.mu.Lock()
	for _, row := range rows {
		take(row)
	}
	l.mu.Unlock()
	if table == nil {
		return nil
	}
	return table.Add(rows)
}

// each calls do on every table, the policies first.
func (l *ledger) each(do func(*store.Table) error) (err error) {
	if l.policies != nil {
		err = do(l.policies)
	}
	for _, table := range l.scores {
		err = cmp.Or(err, do(table))
	}
	return err
}

func (l *ledger) flush(age time.Duration) error {
	return l.each(func(t *store.Table) error { return t.Flush(age) })
}

// failed counts the seeds that are done, and have failed in training or in a test.
func (l *ledger) failed() (n int) {
	for seed, e := range l.seeds {
		if e.failed && l.untested(seed) == nil {
			n++
		}
	}
	return n
}

// untested lists the trials that a seed lacks.
func (l *ledger) untested(seed int) (trials []int) {
	for trial, tested := range l.tested {
		if !tested[seed] {
			trials = append(trials, trial)
		}
	}
	return trials
}

// left sorts the wanted seeds that are not done: those that go through Train, and
// those whose saved policies lack a trial.
func (l *ledger) left() (untrained, untested []int, done int) {
	for seed, e := range l.seeds {
		switch {
		case !l.wanted(seed):
		case l.untested(seed) == nil && (e.trained || l.layout.Training == nil):
			done++
		case e.trained:
			untested = append(untested, seed)
		default:
			untrained = append(untrained, seed)
		}
	}
	return untrained, untested, done
}
