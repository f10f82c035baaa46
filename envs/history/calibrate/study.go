package calibrate

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/shoal-rl/shoal/envs/history"
	"github.com/shoal-rl/shoal/internal/settings"
)

const studyTemplate = `# Agents train on an ou market that is fitted afresh to each fold's training part,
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

// Name is a name for the study, after its price files.
func (r *Result) Name() string {
	name := ""
	for _, file := range []string{r.prices.File, r.prices.Hedge} {
		if part := stem(file); part != "" {
			name += part + "-"
		}
	}
	return name + "fit"
}

var notInNames = regexp.MustCompile(`[^A-Za-z0-9_]+`)

// stem is the part of a file's name that a study's name may hold.
func stem(path string) string {
	base := strings.TrimSuffix(filepath.Base(path), ".gz")
	base = strings.TrimSuffix(base, filepath.Ext(base))
	base = notInNames.ReplaceAllString(base, "-")
	return strings.Trim(base[:min(len(base), 48)], "-_")
}

// Study returns a config that trades the prices on the same terms. It is for saving at path, from where it finds the files.
func (r *Result) Study(path string) (string, error) {
	env := *r.prices
	env.BarsPerYear, _ = env.Year()
	body, err := studyOf(env, path)
	finding := strings.ReplaceAll(r.Finding(), "\n", "\n# ")
	return fmt.Sprintf(studyTemplate, finding, r.simulated(env.BarsPerYear), body), err
}

// studyOf writes the name, the seeds and the environment of a study that is to be saved at path. More has further keys and values in turn.
func studyOf(env history.Prices, path string, more ...string) (text string, err error) {
	for _, file := range []*string{&env.File, &env.Hedge} {
		if *file, err = relativeTo(filepath.Dir(path), *file); err != nil {
			return "", err
		}
	}
	defaults := settings.Defaults(&env)
	keys := &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{settings.Text("kind"), settings.Text("prices")}}
	for _, key := range settings.Keys(&env) {
		if key.Value() != defaults[key.Name] || key.Name == "cost_bps" || key.Name == "delay" {
			keys.Content = append(keys.Content, settings.Text(key.Name), key.Node())
		}
	}
	for _, word := range more {
		keys.Content = append(keys.Content, settings.Node(word))
	}
	config := struct {
		Name  string
		Seeds int
		Env   *yaml.Node
	}{cmp.Or(stem(path), "fit"), 20, keys}

	var body strings.Builder
	encoder := yaml.NewEncoder(&body)
	encoder.SetIndent(2)
	err = encoder.Encode(config)
	return body.String(), err
}

// simulated writes the fitted process as an ou market. Its unit is one shock, which suits prices of any size.
func (r *Result) simulated(barsPerYear float64) string {
	p := r.prices
	bars := r.History.Len()
	traded := history.Instrument{History: r.History}
	meanGross := 0.0
	for bar := range bars {
		meanGross += traded.Gross(bar, r.Ratio) / float64(bars)
	}
	return fmt.Sprintf("{kind: ou, phi: %.6g, shock: 1, cost: %.4g, delay: %d, bars_per_year: %g}  # P&L in units of %.6g",
		r.Process.Phi, p.Cost/10_000*meanGross/r.Process.Shock, p.Delay, barsPerYear, r.Process.Shock)
}

// relativeTo rewrites a path from the working directory as one from a folder.
func relativeTo(folder, path string) (string, error) {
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
