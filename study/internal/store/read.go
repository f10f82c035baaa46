package store

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/shoal-rl/shoal/internal/prices"
)

// Sum returns the SHA-256 of a file, or of a folder of price files, in hexadecimal.
func Sum(path string) (string, error) {
	if prices.IsFolder(path) {
		return sumOfFolder(path)
	}
	return retryStale(func() (string, error) {
		hash := sha256.New()
		err := copyOf(path)(hash)
		return hex.EncodeToString(hash.Sum(nil)), err
	})
}

// ReadFile is [os.ReadFile] for a file that another machine may be replacing.
func ReadFile(path string) ([]byte, error) {
	return retryStale(func() ([]byte, error) { return os.ReadFile(path) })
}

func readDir(path string) ([]os.DirEntry, error) {
	return retryStale(func() ([]os.DirEntry, error) { return os.ReadDir(path) })
}

// retryStale reads again where NFS says that another machine has replaced or removed
// the file since it was opened. The next try finds the new file, or none.
func retryStale[T any](read func() (T, error)) (content T, err error) {
	const tries = 5
	for range tries {
		content, err = read()
		if !errors.Is(err, syscall.ESTALE) {
			break
		}
	}
	return content, err
}

func copyOf(path string) Writer {
	return func(w io.Writer) error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close() //nolint:errcheck // only read
		_, err = io.Copy(w, file)
		return err
	}
}

func absent(err error) bool { return errors.Is(err, fs.ErrNotExist) }

// gone reports that a piece is no longer there. A piece is never replaced, so one that
// has gone stale was removed, as a checkpoint is once its writer has a later one.
func gone(err error) bool { return absent(err) || errors.Is(err, syscall.ESTALE) }
