//go:build gpu

package driver

import (
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"unsafe"

	"gorgonia.org/cu"

	"github.com/shoal-rl/shoal/internal/testing/standin"
)

func TestMain(m *testing.M) { standin.Main(m, standin.Small) }

const threads = 64

// plant loads a kernel whose body sees t, its thread, and out, a float for each thread.
func plant(t *testing.T, shared int, body string) (Device, Kernel, error) {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	d, err := Load()
	must(err)
	compiler, err := FindCompiler(d)
	must(err)
	image, _, err := compiler.Compile(`extern __shared__ float shared_memory[];
		extern "C" __global__ void planted(float *out) { const int t = threadIdx.x; `+body+` }`, d.Cards[0].Arch, nil)
	must(err)
	device, err := OpenDevice(0)
	must(err)
	t.Cleanup(func() { must(device.Close()) })
	kernel, err := device.LoadKernel(image, "planted", shared)
	return device, kernel, err
}

// run launches one block of such a kernel, and returns its floats as words.
func run(t *testing.T, shared int, body string) ([]uint32, error) {
	t.Helper()
	device, kernel, err := plant(t, shared, body)
	if err != nil {
		return nil, err
	}
	out, err := device.Alloc(threads)
	if err != nil {
		return nil, err
	}
	if err := kernel.Launch(1, threads, uint64(out), 0, 0, 0); err != nil {
		return nil, err
	}
	words := make([]uint32, threads)
	return words, device.Download(words, Region{Start: out, Rows: 1, Width: threads, Pitch: threads})
}

// The garbage collector ends the process if it meets the address of freed Go memory, which C's
// unused memory may hold. Here long lists of arguments, of two lengths in turn, leave one there.
func TestALaunchShowsTheGarbageCollectorNoMemoryOfC(t *testing.T) {
	_, kernel, err := plant(t, 0, "")
	if err != nil {
		t.Fatal(err)
	}
	freed := addressOfGarbage()
	runtime.GC()

	var stop atomic.Bool
	var collecting sync.WaitGroup
	collecting.Go(func() {
		for !stop.Load() {
			runtime.GC()
		}
	})
	for i := 0; i < 5_000 && err == nil; i++ {
		err = kernel.Launch(1, threads, slices.Repeat([]uint64{freed}, 200<<(i%2))...)
	}
	stop.Store(true)
	collecting.Wait()
	if err != nil {
		t.Error(err)
	}
}

func addressOfGarbage() uint64 {
	garbage := make([]byte, 64<<20)
	return uint64(uintptr(unsafe.Pointer(&garbage[len(garbage)-1])))
}

func TestStandInReportsFaults(t *testing.T) {
	for _, c := range []struct {
		name   string
		shared int
		body   string
		want   string
	}{
		{"past an allocation", 0, "out[t + 1] = 0;", "IllegalAddress"},
		{"past shared memory", 4 * threads, "out[t] = shared_memory[t + 1];", "IllegalAddress"},
		{"misaligned vector", 0, "if (t == 1) out[0] = ((float4 *)(out + t))->y;", "IllegalInstruction"},
		{"past a local array", 0, "float a[2] = {1, 2}; out[t] = a[t];", "IllegalInstruction"},
		{"divergent barrier", 0, "if (t > 0) __syncthreads();", "LaunchFailed"},
		{"divergent shuffle", 0, "if (t > 0) __shfl_xor_sync(0xffffffff, 1, 1);", "LaunchFailed"},
		{"too much shared memory", 65 << 10, "", "loading kernel"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if _, err := run(t, c.shared, c.body); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %s", err, c.want)
			}
		})
	}
}

func TestStandInExposesAMissingBarrier(t *testing.T) {
	const one, poison = 0x3f800000, 0x7fc0dead
	for _, neighbour := range []string{"max(t - 1, 0)", "min(t + 1, 63)"} {
		write, read := "shared_memory[t] = 1;", "out[t] = shared_memory["+neighbour+"];"
		got, err := run(t, 4*threads, write+"__syncthreads();"+read)
		if err != nil || !slices.Equal(got, slices.Repeat([]uint32{one}, threads)) {
			t.Errorf("reading %s after a barrier gave %x, %v", neighbour, got, err)
		}
		if got, err = run(t, 4*threads, write+read); err != nil || !slices.Contains(got, poison) {
			t.Errorf("reading %s with no barrier gave %x, %v", neighbour, got, err)
		}
	}
}

func TestStandInRefusesAThreadWithNoContext(t *testing.T) {
	device, err := OpenDevice(0)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := cu.MemAlloc(4); !errors.Is(err, cu.InvalidContext) {
		t.Errorf("a call from the test's own thread gave %v", err)
	}
	if _, err := device.Alloc(1 << 30); !errors.Is(err, ErrOutOfMemory) {
		t.Errorf("allocating 4 GB of 512 MB gave %v", err)
	}
	if err := device.Close(); err != nil {
		t.Error(err)
	}
}
