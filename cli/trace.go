package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/shoal-rl/shoal/graph"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/results"
)

// traceFlags say which of an eval's episodes to write, and where.
type traceFlags struct {
	file            string
	seeds, episodes int
}

func (f *traceFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.file, "trace", "", "A new CSV `FILE` for the first episodes, step by step.")
	flags.IntVar(&f.seeds, "trace-seeds", 1, "Trace up to `N` seeds of each agent.")
	flags.IntVar(&f.episodes, "trace-episodes", 10, "Trace up to `N` episodes of each seed.")
}

// plan returns nil if no trace is wanted. Out is the folder for the eval's other files.
func (f *traceFlags) plan(cmd *cobra.Command, eval *study.Eval, out string) (*study.Trace, error) {
	if f.file == "" {
		if flags := cmd.Flags(); flags.Changed("trace") || flags.Changed("trace-seeds") || flags.Changed("trace-episodes") {
			return nil, errors.New("--trace: no file is given; allowed: a new file, as in --trace steps.csv")
		}
		return nil, nil
	}
	trace, err := eval.Trace(f.seeds, f.episodes)
	if err != nil {
		return nil, err
	}
	if err := f.claim(out); err != nil {
		return nil, fmt.Errorf("%w; choose another file with --trace", err)
	}
	return trace, nil
}

// claim makes sure that the file is free, and that its folder exists.
func (f *traceFlags) claim(out string) error {
	if _, err := os.Lstat(f.file); err == nil {
		return fmt.Errorf("%s exists already", f.file)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	dir := filepath.Dir(f.file)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	if isFolder(f.file) || filepath.Base(f.file) == results.ResultsFile && sameFile(dir, out) {
		return fmt.Errorf("%s is a folder, or where --out puts the scores", f.file)
	}
	return nil
}

func (f *traceFlags) save(cmd *cobra.Command, trace *study.Trace, executor graph.Executor) error {
	err := results.WriteFile(f.file, func(w io.Writer) error { return trace.Write(cmd.Context(), executor, w) })
	if err == nil {
		fmt.Fprintln(cmd.ErrOrStderr(), "wrote", f.file)
	}
	return err
}
