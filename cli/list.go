package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shoal-rl/shoal/models"
	"github.com/shoal-rl/shoal/study"
)

func newList() *cobra.Command {
	groups := study.KeyGroups()
	for i := range groups {
		groups[i].Kind = cmp.Or(groups[i].Kind, "study")
	}
	for _, k := range models.Kinds() {
		groups = append(groups, study.KeyGroup{Title: "agents.NAME, network " + k.Name, Summary: k.Summary, Kind: k.Name})
	}
	var kinds []string
	for _, g := range groups {
		if !slices.Contains(kinds, g.Kind) {
			kinds = append(kinds, g.Kind)
		}
	}
	return &cobra.Command{
		Use:       "list [KIND]...",
		Short:     "Show the keys and defaults of a study, and of each environment, agent and network",
		Example:   "  shoal list\n  shoal list study\n  shoal list ppo ou",
		ValidArgs: kinds,
		RunE: func(cmd *cobra.Command, wanted []string) error {
			for _, kind := range wanted {
				if !slices.Contains(kinds, kind) {
					return fmt.Errorf("%q is no kind; allowed: one of %s", kind, strings.Join(kinds, ", "))
				}
			}
			var parts []string
			for _, g := range groups {
				if len(wanted) == 0 || slices.Contains(wanted, g.Kind) {
					parts = append(parts, g.String())
				}
			}
			if len(wanted) == 0 {
				parts = append(parts, "Examples for shoal init\n"+exampleList()+"\n")
			}
			fmt.Fprint(cmd.OutOrStdout(), strings.Join(parts, "\n"))
			return nil
		},
	}
}
