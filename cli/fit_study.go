package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/internal/settings"
)

const fittedStudy = `# Agents train on an ou market that is fitted afresh to each fold's training part,
# and are tested on the history after it. With train_on: history they train on the prices.
#
# %s
#
# For a study with no history in it, this is the market that fits the whole file:
#   env: %s
%sagents:
  - {kind: rule}
  - {kind: tabular}
  - {kind: ppo}
`

// writeStudy returns the path that it wrote. With none given it takes the first name
// that is free, or that holds this very study already.
func (f *fitted) writeStudy(path string) (string, error) {
	for n := 1; ; n++ {
		file := cmp.Or(path, f.name()+".yaml")
		if n > 1 {
			file = fmt.Sprintf("%s-%d.yaml", f.name(), n)
		}
		text, err := f.study(file)
		if err != nil {
			return "", err
		}
		if holds(file, text) {
			return file, nil
		}
		if _, err := os.Lstat(file); err != nil || path != "" {
			return file, create(file, text)
		}
	}
}

func holds(file, text string) bool {
	if info, err := os.Stat(file); err != nil || info.Size() != int64(len(text)) {
		return false
	}
	old, err := os.ReadFile(file)
	return err == nil && string(old) == text
}

var notInNames = regexp.MustCompile(`[^A-Za-z0-9_]+`)

// stem is what a study's name can keep of a file's.
func stem(path string) string {
	base := strings.TrimSuffix(filepath.Base(path), ".gz")
	base = strings.TrimSuffix(base, filepath.Ext(base))
	base = notInNames.ReplaceAllString(base, "-")
	return strings.Trim(base[:min(len(base), 48)], "-_")
}

func (f *fitted) name() string {
	return strings.Join(slices.DeleteFunc([]string{stem(f.File), stem(f.Hedge), "fit"}, func(part string) bool { return part == "" }), "-")
}

func (f *fitted) study(path string) (text string, err error) {
	env := *f.Prices
	env.BarsPerYear, _ = f.Year()
	for _, file := range []*string{&env.File, &env.Hedge} {
		if *file, err = seenFrom(filepath.Dir(path), *file); err != nil {
			return "", err
		}
	}
	var defaults history.Prices
	settings.SetDefaults(&defaults)
	keys := &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{settings.Text("kind"), settings.Text("prices")}}
	for i, key := range settings.Keys(&env) {
		if key.Value() != settings.Keys(&defaults)[i].Value() || key.Name == "cost_bps" || key.Name == "delay" {
			keys.Content = append(keys.Content, settings.Text(key.Name), key.Node())
		}
	}
	var middle strings.Builder
	encoder := yaml.NewEncoder(&middle)
	encoder.SetIndent(2)
	if err := encoder.Encode(struct {
		Name  string
		Seeds int
		Env   *yaml.Node
	}{cmp.Or(stem(path), "fit"), 20, keys}); err != nil {
		return "", err
	}
	finding := strings.ReplaceAll(f.finding(), "\n", "\n# ")
	return fmt.Sprintf(fittedStudy, finding, f.simulated(env.BarsPerYear), &middle), nil
}

// simulated spells the fitted process as a market. It counts in shocks, which suits prices of any size.
func (f *fitted) simulated(year float64) string {
	bars := f.History().Len()
	market, gross := f.Market(f.Calibrate(bars), bars), 0.0
	for bar := range bars {
		gross += market.Gross(bar) / float64(bars)
	}
	return fmt.Sprintf("{kind: ou, phi: %.6g, shock: 1, cost: %.4g, delay: %d, bars_per_year: %g}  # P&L in units of %.6g",
		f.process.Phi, f.Cost/10_000*gross/f.process.Shock, f.Delay, year, f.process.Shock)
}

// seenFrom rewrites a path from the working directory as one from a folder.
func seenFrom(folder, path string) (string, error) {
	if path == "" || filepath.IsAbs(path) {
		return path, nil
	}
	folder, err := filepath.Abs(folder)
	if err != nil {
		return "", err
	}
	if path, err = filepath.Abs(path); err != nil {
		return "", err
	}
	return filepath.Rel(folder, path)
}
