package cli

import (
	"errors"
	"fmt"
	"strings"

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
		Args:    oneFolder,

		ValidArgsFunction: completeFolders,
		RunE: func(cmd *cobra.Command, dirs []string) error {
			status, err := study.Inspect(cmd.Context(), dirs[0])
			if errors.Is(err, study.ErrDamaged) {
				return failure{err}
			} else if err != nil {
				return err
			}
			printAligned(cmd.OutOrStdout(), statusTable(status))
			if n := len(status.Damaged); n > 0 {
				return failure{fmt.Errorf("%s has %s; running the study again makes up for that", dirs[0], count(n, "damaged file"))}
			}
			return nil
		},
	}
}

func statusTable(s *study.Status) string {
	table := new(strings.Builder)
	fmt.Fprintf(table, "%s, %s\n\nagent\tdone\tfailed\tbegun\tleft\n", s.Config.Name, count(s.Config.Seeds, "seed"))
	repeated := false
	for i, c := range s.Agents {
		repeated = repeated || c.Done+c.Failed+c.Begun+c.Left > s.Config.Seeds
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\n", s.Config.Agents[i].Name, c.Done, c.Failed, c.Begun, c.Left)
	}
	if repeated {
		fmt.Fprintln(table, "A seed counts once for each point of the grid, fold, validation and round of a search that trains it.")
	}
	fmt.Fprintln(table)
	for _, path := range s.Damaged {
		fmt.Fprintln(table, "damaged:", path)
	}
	for _, shard := range s.Running {
		fmt.Fprintln(table, "running:", shard)
	}
	fmt.Fprintln(table, s.Advice())
	return table.String()
}
