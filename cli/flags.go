package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/shoal-rl/shoal/internal/settings"
	"github.com/shoal-rl/shoal/internal/translate"
	"github.com/shoal-rl/shoal/study"
)

// keyFlags are the top-level keys that have a flag of their own, with the word
// that stands for the value in --help.
var keyFlags = map[string]string{"seeds": "N", "out": "DIR", "device": "NAME", "workers": "N"}

// takes holds a command to a number of arguments, which what describes.
func takes(least, most int, what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("%s takes %s, and %d were given; see %s --help", cmd.Name(), what, len(args), cmd.CommandPath())
		}
		return nil
	}
}

var (
	oneStudy  = takes(1, 1, "one study file")
	oneFolder = takes(1, 1, "one run folder")
)

// optional returns an argument, or "" if there are too few.
func optional(args []string, i int) string {
	if i < len(args) {
		return args[i]
	}
	return ""
}

var completeFolders = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)

// addKeyFlags adds keyFlags and --set, to a command that takes one study.
func addKeyFlags(cmd *cobra.Command, overrides *[]study.Override) {
	for _, k := range study.KeyGroups()[0].Keys {
		if word, ok := keyFlags[k.Name]; ok {
			set := func(text string) error {
				*overrides = append(*overrides, study.Override{Key: k.Name, Value: text, Flag: "--" + k.Name})
				return nil
			}
			cmd.Flags().Var(funcFlag{word, set}, k.Name, flagUsage(k))
			completeChoices(cmd, k.Name, k)
		}
	}
	cmd.ValidArgsFunction = cobra.FixedCompletions([]string{"yaml", "yml"}, cobra.ShellCompDirectiveFilterFileExt)
	addSet(cmd, overrides)
}

func addSet(cmd *cobra.Command, overrides *[]study.Override) {
	cmd.Flags().Var(setFlag("KEY=VALUE", overrides), "set",
		"Set any key, and list entries by name, as in agents.ppo.steps=500000. May be repeated.")
}

// translateFlag advises on an unknown flag that CleanRL has, where a command takes a study. Otherwise it is empty.
func translateFlag(cmd *cobra.Command, err error) string {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok || cmd.Flags().Lookup("seeds") == nil {
		return ""
	}
	row, _ := translate.Find(unknown.GetSpecifiedName(), nil)
	if row == nil {
		return ""
	}
	key := "agents.NAME." + row.Ours
	if row.Outside {
		key = row.Ours
	}
	return " (" + row.Advice("--set "+key+"=VALUE") + ")"
}

func flagUsage(k study.Key) string {
	if k.Default == "" {
		return k.Help
	}
	return fmt.Sprintf("%s (%s; default %s)", k.Help, k.Allowed(), k.Default)
}

// A funcFlag hands its argument to a function. The word stands for the argument in --help.
type funcFlag struct {
	word string
	set  func(string) error
}

func (f funcFlag) String() string        { return "" }
func (f funcFlag) Type() string          { return f.word }
func (f funcFlag) Set(text string) error { return f.set(text) }

// setFlag is --set. The study checks the value, so that a flag is held to the same rules as the file.
func setFlag(word string, overrides *[]study.Override) funcFlag {
	return funcFlag{word, func(text string) error {
		key, value, ok := strings.Cut(text, "=")
		key = strings.TrimSpace(key)
		if !ok || key == "" {
			return errors.New("it must be KEY=VALUE, as in env.phi=0.9")
		}
		*overrides = append(*overrides, study.Override{Key: key, Value: strings.TrimSpace(value), Flag: "--set"})
		return nil
	}}
}

// exitAtInterrupt is for work that writes nothing, and so can end at any moment.
// Even reading a study may wait on another process, such as a Python that hangs.
func exitAtInterrupt(ctx context.Context) (finished func() bool) {
	return context.AfterFunc(ctx, func() {
		fmt.Fprintln(os.Stderr, "\nshoal: interrupted")
		os.Exit(exitFailed)
	})
}

// addSettingFlags adds a flag for each key, spelt with hyphens, which sets the key's field.
func addSettingFlags(cmd *cobra.Command, keys []settings.Key) {
	for _, key := range keys {
		name := strings.ReplaceAll(key.Name, "_", "-")
		cmd.Flags().Var(settingFlag{key}, name, key.Help)
		completeChoices(cmd, name, key)
	}
}

// completeChoices has shells offer the words that a flag's key takes.
func completeChoices(cmd *cobra.Command, flag string, key settings.Key) {
	if len(key.Choices()) > 0 {
		complete := cobra.FixedCompletions(key.Choices(), cobra.ShellCompDirectiveNoFileComp)
		_ = cmd.RegisterFlagCompletionFunc(flag, complete) // fails only if there is no such flag
	}
}

// addNumber adds a flag whose default, −1, stands for no number, and is left out of the help.
func addNumber(cmd *cobra.Command, number *int, name, usage string) {
	cmd.Flags().IntVar(number, name, -1, usage)
	cmd.Flags().Lookup(name).DefValue = "0" // cobra prints no default of 0
}

const marketUsage = "Where a grid sweeps the market, the number of the one that is meant, from 0."

// A settingFlag holds a flag to the rules of its key.
type settingFlag struct{ settings.Key }

// String is empty for an empty list, which cobra would print as a default.
func (f settingFlag) String() string {
	if f.Value() == "[]" {
		return ""
	}
	return f.Value()
}

func (f settingFlag) Type() string {
	switch {
	case len(f.Choices()) > 0:
		return strings.Join(f.Choices(), "|")
	case f.Default == "[]":
		return "list"
	case f.Default != "":
		return "number"
	}
	return "string"
}
