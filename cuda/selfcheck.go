package cuda

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/shoal-rl/shoal/internal/testing/conformance"
)

// ErrSelfCheck is wrapped by the reason for passing over a card on which the
// self-check gave wrong numbers, or could not run.
var ErrSelfCheck = errors.New("it failed its self-check")

// selfCheck holds a card to the reference executor on a few small programs. The
// cache remembers a pass until the card, its driver, NVRTC or those programs' kernels
// change. The id tells the card from others of this machine, and has the driver's version.
func (e *Executor) selfCheck(c *card, id string) error {
	host, _ := os.Hostname() // Without it, machines that share a cache share a pass.
	var key strings.Builder
	fmt.Fprintln(&key, "self-check", host, os.Getenv("CUDA_VISIBLE_DEVICES"), id, c.Card)
	cases := conformance.Quick()
	for _, test := range cases {
		module, layout, err := lower(test.Build().Module)
		if err != nil {
			return err
		}
		kernels, err := layout.Kernels(module, target(c.Card, e.precision))
		if err != nil {
			return err
		}
		for _, k := range kernels {
			key.WriteString(e.compiler.key(k.Source, c.Arch))
		}
	}

	_, err := e.compiler.cache.get(key.String(), func() ([]byte, error) {
		alone := &Executor{cards: []*card{c}, compiler: e.compiler, precision: e.precision}
		var checks errgroup.Group
		for _, test := range cases {
			checks.Go(func() error {
				if err := test.Check(alone); err != nil {
					return fmt.Errorf("%w (%s: %w)", ErrSelfCheck, test.Name, err)
				}
				return nil
			})
		}
		return []byte("passed"), checks.Wait()
	})
	return err
}
