package driver

import (
	"errors"
	"fmt"

	"github.com/shoal-rl/shoal/graph"
)

// The reasons why there is no GPU to use.
var (
	ErrNotBuilt = errors.New("this build has no GPU support")
	ErrNoDriver = errors.New("no NVIDIA driver was found")
	ErrNoCard   = errors.New("the NVIDIA driver sees no GPU")
)

// ErrBusy is wrapped by the error of opening a card that another process has to itself.
var ErrBusy = errors.New("another program has exclusive use of it, or its compute mode forbids any")

// ErrOutOfMemory is wrapped by the error of an allocation that does not fit.
var ErrOutOfMemory = graph.ErrOutOfMemory

// A Version is a release of CUDA. The zero value means none.
type Version struct{ Major, Minor int }

func (v Version) String() string { return fmt.Sprintf("%d.%d", v.Major, v.Minor) }

// A Driver is the loaded NVIDIA driver.
type Driver struct {
	// Version is the newest CUDA that the driver runs.
	Version Version
	// Cards are the GPUs that CUDA_VISIBLE_DEVICES leaves visible.
	Cards []Card
}

// A Card describes one GPU. Sizes are in bytes.
type Card struct {
	Name            string
	Arch            int // compute capability, such as 90 for 9.0
	Memory          int64
	Multiprocessors int
	SharedPerBlock  int // the most shared memory that one block may ask for
	// Watchdog says that the driver ends a long launch, as it does on a card that drives a display.
	Watchdog bool
}

// An Address points into a card's memory.
type Address uint64

// A Region is Rows runs of Width words, each Pitch words after the last.
type Region struct {
	Start              Address
	Rows, Width, Pitch int
}

// A Device is an open card. Its methods return when the card has finished what they
// asked for. Calls from several goroutines run on the card at the same time, unless
// it has a watchdog. Free and Close wait for all that the card is doing.
type Device interface {
	FreeMemory() (int64, error)
	// Alloc returns memory that is not cleared.
	Alloc(words int) (Address, error)
	Free(Address) error
	Zero(at Address, words int) error
	// Upload and Download move the words of a region, which lie side by side on the host.
	Upload(to Region, words []uint32) error
	Download(words []uint32, from Region) error
	// LoadKernel loads a cubin or PTX image and picks the named kernel, whose
	// blocks will each have the given bytes of dynamic shared memory.
	LoadKernel(image []byte, name string, shared int) (Kernel, error)
	Close() error
}

// A Kernel is code loaded on a device, where it stays until that is closed.
type Kernel interface {
	// Launch runs the kernel, all of whose parameters are 64 bits wide.
	Launch(blocks, threads int, args ...uint64) error
}
