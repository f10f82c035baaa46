//go:build linux

package main

import (
	"fmt"
	"os"
	"strings"
	"time"
)

// watchMemory follows a process's peak of resident memory, until the result is called for it in megabytes.
// The figure that Linux gives for a process that has ended will not do: it is at least that of its parent.
func watchMemory(pid int) (peak func() float64) {
	result := make(chan float64)
	go func() {
		var kilobytes float64
		for ticks := time.Tick(20 * time.Millisecond); ; {
			select {
			case result <- kilobytes / 1024:
				return
			case <-ticks:
				// Once the process has ended, these find nothing and leave the last figure.
				status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
				_, figure, _ := strings.Cut(string(status), "VmHWM:")
				_, _ = fmt.Sscan(figure, &kilobytes)
			}
		}
	}()
	return func() float64 { return <-result }
}
