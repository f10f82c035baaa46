package cuda

import (
	"fmt"
	"runtime"

	"golang.org/x/sync/singleflight"

	"github.com/shoal-rl/shoal/cuda/internal/driver"
	"github.com/shoal-rl/shoal/cuda/internal/kernel"
)

// A compiler is NVRTC behind the cache. It compiles a kernel on each core, and one
// that several cards ask for only once.
type compiler struct {
	*driver.Compiler
	cache   cache
	cores   chan struct{}
	running singleflight.Group
}

func newCompiler(nvrtc *driver.Compiler) *compiler {
	return &compiler{Compiler: nvrtc, cache: defaultCache(), cores: make(chan struct{}, runtime.GOMAXPROCS(0))}
}

// key is all that a kernel's machine code depends on.
func (c *compiler) key(source string, arch int) string {
	return fmt.Sprintln(c.Version, arch, kernel.Options, source)
}

func (c *compiler) compile(source string, arch int) ([]byte, error) {
	key := c.key(source, arch)
	image, err, _ := c.running.Do(key, func() (any, error) {
		return c.cache.get(key, func() ([]byte, error) {
			c.cores <- struct{}{}
			defer func() { <-c.cores }()
			image, _, err := c.Compile(source, arch, kernel.Options)
			return image, err
		})
	})
	return image.([]byte), err
}
