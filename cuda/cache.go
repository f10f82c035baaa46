package cuda

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
)

// cacheVariable names the environment variable that moves the cache.
const cacheVariable = "SHOAL_CACHE"

// A cache is a folder of compiled kernels, which processes may share. It only
// saves time: a file that is missing, damaged or unwritable is compiled again.
type cache struct{ dir string }

func defaultCache() cache {
	if dir := os.Getenv(cacheVariable); dir != "" {
		return cache{dir}
	}
	if dir, err := os.UserCacheDir(); err == nil {
		return cache{filepath.Join(dir, "shoal", "kernels")}
	}
	return cache{}
}

// get returns what compile made for the same key, and calls it if need be.
func (c cache) get(key string, compile func() ([]byte, error)) ([]byte, error) {
	if c.dir == "" {
		return compile()
	}
	path := filepath.Join(c.dir, hex.EncodeToString(checksum([]byte(key))))
	// The driver is not told an image's length, so it would read past the end of a torn one.
	if file, err := os.ReadFile(path); err == nil && len(file) > sha256.Size {
		if image := file[sha256.Size:]; bytes.Equal(file[:sha256.Size], checksum(image)) {
			return image, nil
		}
	}
	image, err := compile()
	if err == nil {
		_ = c.replace(path, append(checksum(image), image...))
	}
	return image, err
}

func checksum(data []byte) []byte {
	sum := sha256.Sum256(data)
	return sum[:]
}

// replace writes a file under another name first, so that nobody sees half of it.
func (c cache) replace(path string, content []byte) error {
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(c.dir, "partial-")
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return nil
}
