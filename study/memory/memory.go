package memory

import (
	"fmt"
	"math"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
)

// Memory is a limit, with what sets it.
type Memory struct {
	Bytes  int64
	Source string
}

func (m Memory) String() string { return fmt.Sprintf("%s (%s)", size(m.Bytes), m.Source) }

func size(bytes int64) string { return humanize.IBytes(uint64(bytes)) }

// Available is the least of the machine's memory, the limit of the process's
// control group (a container's, or a Slurm job's) and GOMEMLIMIT.
func Available() Memory {
	return least(startingLimit, memlimit.FromCgroup, memlimit.FromSystem)
}

// startingLimit is GOMEMLIMIT. It is read at the start, since [Memory.Enforce] lowers the runtime's own.
var startingLimit = debug.SetMemoryLimit(-1)

func least(variable int64, group, machine memlimit.Provider) Memory {
	m := Memory{variable, "GOMEMLIMIT"}
	lower := func(limit memlimit.Provider, source string) {
		if bytes, err := limit(); err == nil && bytes < math.MaxInt64 && int64(bytes) < m.Bytes {
			m = Memory{int64(bytes), source}
		}
	}
	lower(machine, "this machine's memory")
	lower(group, "the limit of the container or job")
	return m
}

// codeBytes is the part of the program's own file that a run has in memory.
const codeBytes = 32 << 20

// usable leaves out the code, and a tenth for what else Go's heap does not count, such as a GPU's driver.
func (m Memory) usable() int64 { return m.Bytes/10*9 - codeBytes }

// needed is the limit under which so many bytes are usable.
func needed(bytes int64) string { return size((bytes + codeBytes) / 9 * 10) }

// Enforce has the garbage collector keep the process within the limit.
func (m Memory) Enforce() { debug.SetMemoryLimit(m.usable()) }
