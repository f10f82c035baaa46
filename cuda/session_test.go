//go:build gpu

package cuda

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/internal/testing/standin"
)

func standIn(t *testing.T) standin.Install {
	t.Helper()
	install, active := standin.Active()
	if !active {
		t.Fatal("this test needs the stand-in driver; on a real GPU, run only TestCard")
	}
	return install
}

// during returns what the stand-in saw while a function ran.
func during(t *testing.T, run func()) standin.Counts {
	t.Helper()
	before := must(standIn(t).Counts())
	run()
	return must(standIn(t).Counts()).Since(before)
}

func count(n int) []int {
	seeds := make([]int, n)
	for i := range seeds {
		seeds[i] = i
	}
	return seeds
}

func TestIterationsOfAllSeedsAreOneLaunchAndNoCopy(t *testing.T) {
	e, c := open(t, graph.Float32, allShared), parseShortStudy()
	for _, agent := range c.Agents[1:] {
		training := agent.Algorithm.Plan(c.Env).Training
		machine := must(e.Load(training.Module))
		session := must(machine.Start(0, count(3)))
		check(t, session.Run(training.Start, 1))
		check(t, session.Run(training.Iterate, 2)) // which uploads the launch's few addresses
		events := during(t, func() { check(t, session.Run(training.Iterate, 2)) })
		if !maps.Equal(events, standin.Counts{"launch 0": 1}) {
			t.Errorf("%s: %v", agent.Name, events)
		}
		check(t, errors.Join(session.Close(), machine.Close()))
	}
}

// doubling is a module with one buffer, and a program that doubles it.
func doubling(size int) (*graph.Module, *graph.Buffer, *graph.Program) {
	m := graph.NewModule()
	x := m.Int("x", size)
	return m, x, m.Program("double", func(s *graph.Steps) {
		s.Block(func(b *graph.Block) { b.Set(x, b.Get(x).Mul(2)) })
	})
}

// Three words give each seed a thread, and 70 seeds then leave a warp part empty.
func TestCardKeepsSeedsApart(t *testing.T) {
	atBothPrecisions(t, func(t *testing.T, precision graph.Precision) {
		const seeds = 70
		e := open(t, precision, allShared)
		for _, size := range []int{3, 1500} {
			m, x, double := doubling(size)
			machine := must(e.Load(m))
			session := must(machine.Start(0, count(seeds)))
			written, want := make([]uint32, seeds*size), make([]uint32, seeds*size)
			if !slices.Equal(must(session.Read(x)), written) {
				t.Errorf("a buffer of %d does not start as zeros", size)
			}
			for i := range written {
				written[i], want[i] = uint32(i), 8*uint32(i)
			}
			check(t, errors.Join(session.Write(x, written), session.Run(double, 0), session.Run(double, 3)))
			if !slices.Equal(must(session.Read(x)), want) {
				t.Errorf("a buffer of %d was not doubled three times", size)
			}
			check(t, errors.Join(session.Close(), machine.Close()))
		}
	})
}

func TestASecondLoadCompilesNothing(t *testing.T) {
	for _, want := range []int{1, 0} {
		m, _, _ := doubling(77)
		e := open(t, graph.Float32, allShared)
		if events := during(t, func() { check(t, must(e.Load(m)).Close()) }); events["compile"] != want {
			t.Errorf("compiled %d times, want %d", events["compile"], want)
		}
	}
}

func TestWavesFitTheSmallestCard(t *testing.T) {
	const seedMB = 20
	m, _, _ := doubling(seedMB << 18)
	machine := must(openAll(t, graph.Float32).Load(m))
	if wave := machine.Wave(); wave != 10 {
		t.Fatalf("a wave has %d seeds of %d MB on a card of %d MB", wave, seedMB, standin.Small.MemoryMB)
	}
	start := func(seeds int) (graph.Session, error) { return machine.Start(1, count(seeds)) }
	first, second := must(start(10)), must(start(10))
	if _, err := start(10); !errors.Is(err, graph.ErrOutOfMemory) {
		t.Errorf("a third wave at once gave %v", err)
	}
	check(t, errors.Join(must(start(2)).Close(), first.Close(), second.Close(), machine.Close()))
}

func TestASeedTooLargeIsRefusedWithItsSize(t *testing.T) {
	for megabytes, want := range map[int]string{1200: "out of memory: one seed needs 1200 MB", 3000: "one seed needs 3000 MB"} {
		m, _, _ := doubling(megabytes << 18)
		if _, err := open(t, graph.Float32, allShared).Load(m); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestMisuseIsAnError(t *testing.T) {
	m, x, _ := doubling(3)
	_, foreignBuffer, foreignProgram := doubling(3)
	machine := must(open(t, graph.Float32, allShared).Load(m))
	session := must(machine.Start(0, count(2)))
	failure := func(_ any, err error) error { return err }
	for name, err := range map[string]error{
		"no seeds":          failure(machine.Start(0, nil)),
		"a second worker":   failure(machine.Start(1, count(1))),
		"too few words":     session.Write(x, make([]uint32, 5)),
		"a foreign buffer":  failure(session.Read(foreignBuffer)),
		"a foreign program": session.Run(foreignProgram, 1),
	} {
		if err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
	check(t, errors.Join(session.Close(), machine.Close()))
}

func TestDiagnoseListsWhatOpenUses(t *testing.T) {
	d := Diagnose()
	if !Built || d.Driver != "13.0" || d.NVRTC != "12.0" || len(d.Problems) != 0 || len(d.Cards) != 2 ||
		d.Cards[1] != (Card{Name: "stand-in sm_75", Arch: 75, Memory: 512 << 20, Multiprocessors: 1, SharedPerBlock: 64 << 10}) {
		t.Errorf("got %+v", d)
	}
}
