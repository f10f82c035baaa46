package store

import (
	"errors"
	"io/fs"
	"syscall"
	"testing"
)

func TestAStaleFileIsReadAgainAndAStalePieceIsGone(t *testing.T) {
	stale := &fs.PathError{Op: "read", Path: "study.json", Err: syscall.ESTALE}
	staleFor := func(times int) (int, error) {
		return retryStale(func() (int, error) {
			if times--; times >= 0 {
				return 0, stale
			}
			return 7, nil
		})
	}
	if got, err := staleFor(2); got != 7 || err != nil {
		t.Errorf("got %d, %v", got, err)
	}
	if _, err := staleFor(1000); !errors.Is(err, syscall.ESTALE) {
		t.Errorf("a file that stays stale gave %v", err)
	}
	if !gone(malformed(stale)) || gone(malformed(syscall.EIO)) {
		t.Error("only a stale header belongs to a piece that has gone")
	}
}
