package cli

import (
	"cmp"
	"io"
)

// An output is standard output with the first error in writing to it, so that no
// command can lose its answer and still succeed.
type output struct {
	io.Writer
	err error
}

func (o *output) Write(text []byte) (int, error) {
	n, err := o.Writer.Write(text)
	o.err = cmp.Or(o.err, err)
	return n, err
}
