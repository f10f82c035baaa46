package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// create writes a new file, and never replaces one.
func create(name, text string) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists already; move it away, or choose another file with --out", name)
	} else if err != nil {
		return fmt.Errorf("%w; choose another file with --out", err)
	}
	_, err = file.WriteString(text)
	if err := cmp.Or(err, file.Close()); err != nil {
		return failure{errors.Join(err, os.Remove(name))}
	}
	return nil
}

// holds reports whether a file has just this text.
func holds(file, text string) bool {
	if info, err := os.Stat(file); err != nil || info.Size() != int64(len(text)) {
		return false
	}
	old, err := os.ReadFile(file)
	return err == nil && string(old) == text
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	second, otherErr := os.Stat(b)
	return err == nil && otherErr == nil && os.SameFile(first, second)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
