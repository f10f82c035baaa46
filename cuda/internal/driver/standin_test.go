//go:build gpu

package driver

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"gorgonia.org/cu"

	"github.com/shoal-rl/shoal/internal/testing/standin"
)

func TestMain(m *testing.M) { standin.Main(m, standin.Small) }

const threads = 64

// run launches one block of a kernel whose body sees t, its thread, and out, a
// float for each thread. It returns those as words.
func run(t *testing.T, shared int, body string) ([]uint32, error) {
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
	defer func() { must(device.Close()) }()
	out, err := device.Alloc(threads)
	must(err)
	kernel, err := device.LoadKernel(image, "planted", shared)
	if err != nil {
		return nil, err
	}
	if err := kernel.Launch(1, threads, uint64(out), 0, 0, 0); err != nil {
		return nil, err
	}
	words := make([]uint32, threads)
	return words, device.Download(words, Region{Start: out, Rows: 1, Width: threads, Pitch: threads})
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
