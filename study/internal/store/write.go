package store

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
)

// A Writer writes the content of one file.
type Writer = func(io.Writer) error

// Bytes returns the writer of some content.
func Bytes(content []byte) Writer {
	return func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	}
}

// Replace replaces a file in one step, once the new content is whole on the disk.
func Replace(path string, write Writer) error {
	d, err := writeDraft(filepath.Dir(path), write)
	if err == nil {
		err = d.publish(path)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, cause(err))
	}
	return nil
}

var draftName = regexp.MustCompile(`^\.draft-[A-Z2-7]{26,}$`)

// A draft is a hidden file that is whole on the disk.
type draft struct{ path, sum string }

func writeDraft(dir string, write Writer) (draft, error) {
	// Unlike os.CreateTemp, this leaves the permissions to the user's umask.
	path := filepath.Join(dir, ".draft-"+rand.Text())
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return draft{}, err
	}
	hash := sha256.New()
	out := bufio.NewWriterSize(io.MultiWriter(file, hash), 64<<10)
	if err := cmp.Or(write(out), out.Flush(), file.Sync(), file.Close()); err != nil {
		return draft{}, errors.Join(err, os.Remove(path))
	}
	return draft{path, hex.EncodeToString(hash.Sum(nil))}, nil
}

func (d draft) publish(path string) error {
	err := os.MkdirAll(filepath.Dir(path), 0o777)
	if err == nil {
		err = os.Rename(d.path, path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(d.path))
	}
	return nil
}

// cause leaves out a draft's name, which means nothing to the user.
func cause(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}

func remove(path string) error {
	if err := os.Remove(path); !absent(err) {
		return err
	}
	return nil
}
