package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/report"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/memory"
	"github.com/shoal-rl/shoal/study/results"
)

const reportHelp = `Draw a run folder as one HTML file that works offline, and print its path. The shards of
a study are first merged into results.csv and its verdicts are printed, which needs no GPU.
Any that are missing are named. Given several folders, it sets their agents side by side,
in the page and in the terminal, and says where the runs are not comparable.

Of one run that is unfinished, or under way, it draws what there is as partial.html, with
no verdict.

Exit status: 0 done, 1 the run is not finished or a file could not be written, 2 bad input.`

const reportExamples = `  shoal report runs/ou
  shoal report runs/ou runs/longer --out longer.html`

func newReport() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:               "report DIR...",
		Short:             "Merge a run's shards and draw it, or compare several runs",
		Long:              reportHelp,
		Example:           reportExamples,
		Args:              takes(1, report.MaxRuns, fmt.Sprintf("1 to %d run folders", report.MaxRuns)),
		ValidArgsFunction: completeFolders,
		RunE: func(cmd *cobra.Command, dirs []string) error {
			memory.Available().Enforce()
			runs, err := readRuns(cmd, dirs)
			if unfinished, ok := errors.AsType[*study.Unfinished](err); ok && len(dirs) == 1 {
				return reportPartial(cmd, dirs[0], out, unfinished)
			}
			if err != nil {
				return err
			}
			path, err := reportPath(out, dirs)
			if err != nil {
				return err
			}
			for _, reason := range report.Incomparable(runs...) {
				fmt.Fprintln(cmd.ErrOrStderr(), "not comparable:", reason)
			}
			if err := writePage(path, func(w io.Writer) error { return report.Write(w, runs...) }); err != nil {
				return failure{err}
			}
			if len(runs) > 1 {
				fmt.Fprint(cmd.OutOrStdout(), report.Comparison(runs...))
			}
			fmt.Fprintln(cmd.OutOrStdout(), path)
			return nil
		},
	}
	cmd.Flags().StringVar(&out, "out", "",
		"The page's `FILE`, or a folder for report.html. The default is the run's folder, or the working directory for several runs.")
	addFull(cmd)
	addTensorboard(cmd)
	return cmd
}

func readRuns(cmd *cobra.Command, dirs []string) ([]*results.Run, error) {
	var runs []*results.Run
	for i, dir := range dirs {
		for _, before := range dirs[:i] {
			if sameFile(before, dir) {
				return nil, fmt.Errorf("%s and %s are the same folder; give each run once", before, dir)
			}
		}
		log := cmd.ErrOrStderr()
		merged, err := study.Merge(cmd.Context(), dir, cpu.New(0), notices(log))
		if errors.As(err, new(study.Unreadable)) {
			return nil, err
		} else if err != nil {
			return nil, failure{err}
		}
		run, err := results.Read(dir)
		if err != nil {
			return nil, err
		}
		if merged {
			fmt.Fprintln(log, "wrote", filepath.Join(dir, results.ResultsFile))
		}
		if merged || wantsTensorboard(cmd) {
			if err := replaceInterim(cmd, run); err != nil {
				return nil, failure{err}
			}
		}
		if merged || wantsFull(cmd) {
			printRun(cmd, run)
		}
		runs = append(runs, run)
	}
	study.AlignSettings(runs...)
	return runs, nil
}

func writePage(path string, draw func(io.Writer) error) error {
	return results.WriteFile(path, func(w io.Writer) error { return results.WritePage(w, draw) })
}

// reportPath returns where the page of finished runs goes.
func reportPath(out string, dirs []string) (string, error) {
	if out == "" && len(dirs) == 1 {
		return filepath.Join(dirs[0], results.ReportFile), nil
	}
	return pagePath(out, results.ReportFile)
}

// pagePath returns out, with a name added if it is a folder. A page replaces an earlier page, and no other file.
func pagePath(out, name string) (string, error) {
	const remedy = "choose another place with --out"
	if out == "" || isFolder(out) {
		out = filepath.Join(out, name)
	}
	if !isFolder(filepath.Dir(out)) {
		return "", fmt.Errorf("there is no folder %s; create it, or %s", filepath.Dir(out), remedy)
	}
	_, err := os.Stat(out)
	switch {
	case errors.Is(err, fs.ErrNotExist) || isReport(out):
		return out, nil
	case err != nil:
		return "", fmt.Errorf("%w; %s", err, remedy)
	}
	return "", fmt.Errorf("%s exists and is no shoal report; %s", out, remedy)
}

// isReport reports whether a file is one of our pages, or is empty.
func isReport(path string) bool {
	const largest = 10 << 20 // twice any report
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() >= largest {
		return false
	}
	page, err := os.ReadFile(path)
	return err == nil && (len(page) == 0 || bytes.Contains(page, []byte(report.Mark)))
}
