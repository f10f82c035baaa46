package cli

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shoal-rl/shoal/configs"
)

func newInit() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "init [EXAMPLE]",
		Short: "Write a shipped study to start from",
		Long: "Write a shipped study to EXAMPLE.yaml, with any data beside it, and print that path. No file is ever replaced.\n" +
			"The default is " + configs.Default + ".\n\nThe examples:\n" + exampleList(),
		Example:   "  shoal init\n  shoal init learning-curve --out curve.yaml",
		ValidArgs: exampleNames(),
		Args:      takes(0, 1, "one example"),
		RunE: func(cmd *cobra.Command, args []string) error {
			name := strings.TrimSuffix(append(args, configs.Default)[0], ".yaml")
			i := slices.Index(exampleNames(), name)
			if i < 0 {
				return fmt.Errorf("%q is no example; allowed: one of %s", name, strings.Join(exampleNames(), ", "))
			}
			file := cmp.Or(out, path.Base(name)+".yaml")
			if err := writeExample(file, configs.Examples()[i]); err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), file)
			fmt.Fprintln(cmd.ErrOrStderr(), "run it with: shoal run", file)
			return nil
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "The `FILE` to write. The default is EXAMPLE.yaml in the working directory.")
	return cmd
}

// writeExample puts an example's data beside it. Data that is there already, unchanged, is left alone.
func writeExample(file string, e configs.Example) error {
	missing := map[string]string{}
	for name, text := range e.Data {
		name = filepath.Join(filepath.Dir(file), name)
		if there, err := os.ReadFile(name); err != nil {
			missing[name] = text
		} else if string(there) != text {
			return fmt.Errorf("%s exists already, and is not the example's; move it away, or choose another folder with --out", name)
		}
	}
	err := create(file, e.Text)
	for name, text := range missing {
		if err == nil {
			err = create(name, text)
		}
	}
	return err
}

func exampleNames() []string {
	var names []string
	for _, e := range configs.Examples() {
		names = append(names, e.Name)
	}
	return names
}

func exampleList() string {
	var lines []string
	for _, e := range configs.Examples() {
		if !strings.HasPrefix(e.Name, "bench/") {
			lines = append(lines, fmt.Sprintf("  %-18s %s", e.Name, e.Summary()))
		}
	}
	return strings.Join(lines, "\n") + "\n\nThe benchmarks' studies are there too, as in bench/ppo-64."
}
