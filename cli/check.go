package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/shoal-rl/shoal/envs/check"
	"github.com/shoal-rl/shoal/study"
)

const checkHelp = `Play a study's environment, and each other that its tests and its grid make, and look
for the usual mistakes: wrong shapes, values that are not finite, randomness that ignores
the seed, episodes that affect each other, and a missing final observation. Its metrics,
baselines, pictures and exact scores are tried too. Nothing is trained or written.

Exit status: 0 no mistake was found, 1 one was, 2 bad input.`

func newCheck() *cobra.Command {
	var overrides []study.Override
	cmd := &cobra.Command{
		Use:     "check STUDY.yaml",
		Short:   "Look for the usual mistakes in a study's environments",
		Long:    checkHelp,
		Example: "  shoal check configs/ou.yaml --set env.episode=250",
		Args:    oneStudy,
		RunE: func(cmd *cobra.Command, args []string) error {
			defer exitAtInterrupt(cmd.Context())()
			config, err := study.Load(args[0], overrides...)
			if err != nil {
				return err
			}
			if config.Env == nil {
				return fmt.Errorf("%s has no environment to check; allowed: a study with env, and not data", args[0])
			}
			for key, env := range config.Environments() {
				report, err := check.Env(cmd.Context(), env)
				if err != nil {
					return failure{fmt.Errorf("%s: %w", key, err)}
				}
				fmt.Fprintf(cmd.OutOrStdout(), "%s: no mistake in %s steps with %s endings\n",
					key, commas(report.Steps), commas(report.Endings))
				for _, doubt := range report.Doubts {
					fmt.Fprintln(cmd.OutOrStdout(), "  but", doubt)
				}
			}
			return nil
		},
	}
	addSet(cmd, &overrides)
	return cmd
}
