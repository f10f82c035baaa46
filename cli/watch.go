package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/shoal-rl/shoal/report"
	"github.com/shoal-rl/shoal/report/tensorboard"
	"github.com/shoal-rl/shoal/report/terminal"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/results"
)

// partialFile is the page of an unfinished run. It has a name of its own, so that
// it neither replaces a finished run's page nor is taken for one.
const partialFile = "partial.html"

func addTensorboard(cmd *cobra.Command) {
	cmd.Flags().Bool("tensorboard", false, "Write the learning curves as event files, for tensorboard --logdir DIR/tensorboard.")
}

func wantsTensorboard(cmd *cobra.Command) bool {
	wanted, _ := cmd.Flags().GetBool("tensorboard") // false for a command without the flag
	return wanted
}

// watch passes what a run finds on to its line of progress, and to TensorBoard if that is wanted.
func watch(cmd *cobra.Command, folder *study.Folder, shard study.Shard, progress *progress) (stop func()) {
	if !wantsTensorboard(cmd) {
		folder.Watch(progress.see)
		return func() {}
	}
	dir, part := folder.Config().Dir(), ""
	if !shard.Whole() {
		part = fmt.Sprintf("shard %d of %d", shard.Index, shard.Count)
	}
	progress.notice("to watch the curves: tensorboard --logdir " + filepath.Join(dir, tensorboard.Folder))
	live := tensorboard.Start(dir, part)
	folder.Watch(func(found results.Interim) {
		progress.see(found)
		live.Add(found)
	})
	return func() {
		if err := live.Close(); err != nil {
			progress.notice("some curves did not reach TensorBoard: " + err.Error())
		}
	}
}

// replaceInterim brings up to date what was shown of a run before it was finished.
func replaceInterim(cmd *cobra.Command, run *results.Run) error {
	if page := filepath.Join(run.Dir, partialFile); isReport(page) {
		_ = os.Remove(page) // if it stays, it still says that it is partial
	}
	if !wantsTensorboard(cmd) && !isFolder(filepath.Join(run.Dir, tensorboard.Folder)) {
		return nil
	}
	if run.Curves == nil {
		fmt.Fprintln(cmd.ErrOrStderr(), "the study has no learning curves, so there is nothing for TensorBoard")
	}
	if err := tensorboard.Save(run); err != nil {
		return fmt.Errorf("the results are saved, but not their event files: %w", err)
	}
	return nil
}

// reportPartial draws and prints an unfinished run, and fails with the advice on how to finish it.
func reportPartial(cmd *cobra.Command, dir, out string, u *study.Unfinished) error {
	if out == "" {
		out = dir
	}
	path, err := pagePath(out, partialFile)
	if err != nil {
		return err
	}
	if filepath.Base(path) == results.ReportFile && sameFile(filepath.Dir(path), dir) {
		return fmt.Errorf("%s is for the finished run; choose another place with --out", path)
	}
	fmt.Fprint(cmd.OutOrStdout(), terminal.Partial(&u.Unfinished))
	if err := writePage(path, func(w io.Writer) error { return report.WritePartial(w, &u.Unfinished) }); err != nil {
		return failure{fmt.Errorf("%w\n%w", err, u)}
	}
	fmt.Fprintln(cmd.OutOrStdout(), path)
	return failure{u}
}
