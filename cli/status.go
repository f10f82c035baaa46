package cli

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/shoal-rl/shoal/study"
)

const statusHelp = `Check every file of a run folder, and show for each agent how many seeds are done, have
failed, are begun and are left. A seed counts once for each time that it is trained, as at
the points of a grid. The command writes nothing, and can be used while a run goes on.

Exit status: 0 no file is damaged, finished or not; 1 some are; 2 bad input.`

func newStatus() *cobra.Command {
	return &cobra.Command{
		Use:     "status DIR",
		Short:   "Show what is done, failed and left in a run folder",
		Long:    statusHelp,
		Example: "  shoal status runs/ou",
		Args: func(_ *cobra.Command, dirs []string) error {
			if len(dirs) != 1 {
				return fmt.Errorf("status takes one run folder, and %d were given; see shoal status --help", len(dirs))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, dirs []string) error {
			status, err := study.Inspect(cmd.Context(), dirs[0])
			if err != nil {
				return err
			}
			if err := printStatus(cmd.OutOrStdout(), status); err != nil {
				return failure{err}
			}
			if n := len(status.Damaged); n > 0 {
				return failure{fmt.Errorf("%s has %s; running the study again makes up for that", dirs[0], count(n, "damaged file"))}
			}
			return nil
		},
	}
}

func printStatus(w io.Writer, s *study.Status) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "%s, %s\n\nagent\tdone\tfailed\tbegun\tleft\n", s.Config.Name, count(s.Config.Seeds, "seed"))
	for i, c := range s.Agents {
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\n", s.Config.Agents[i].Name, c.Done, c.Failed, c.Begun, c.Left)
	}
	fmt.Fprintln(table)
	for _, path := range s.Damaged {
		fmt.Fprintln(table, "damaged:", path)
	}
	for _, shard := range s.Running {
		fmt.Fprintln(table, "running:", shard)
	}
	fmt.Fprintln(table, s.Advice())
	return table.Flush()
}
