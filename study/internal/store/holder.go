package store

import (
	"errors"
	"fmt"
	"os"
	"syscall"
)

// Some cluster file systems keep a lock to the node that took it, and some have none. So a
// lock's file also names its holder, until that one unlocks it.
const (
	holderLine = "process %d on %s\n"
	noHolder   = "ended\n"
)

func thisHolder() string {
	host, _ := os.Hostname() // without one, the heartbeat alone tells
	return fmt.Sprintf(holderLine, os.Getpid(), host)
}

// sign writes who holds the lock. On Windows the lock itself forbids that, and is seen everywhere.
func (l *lock) sign(holder string) {
	_ = os.WriteFile(l.file.Path(), []byte(holder), 0o666) // at worst, status goes by the lock alone
}

// mayBeAlive reports whether a lock's file names a holder that is not known to have ended.
// It names none on Windows, or if a writer of format 1 held it.
func mayBeAlive(path string) bool {
	text, err := ReadFile(path)
	if err != nil {
		return false
	}
	var (
		pid  int
		host string
	)
	if read, _ := fmt.Sscanf(string(text), holderLine, &pid, &host); read == 0 {
		return false
	}
	if here, _ := os.Hostname(); host != here {
		return true
	}
	process, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	defer process.Release() //nolint:errcheck // only looked at
	return !errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}
