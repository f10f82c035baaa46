package design_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/envs"
	_ "github.com/shoal-rl/shoal/envs/builtin"
)

// These tests hold the sixth rule of docs/architecture.md: an environment declares, and the rest is generic.

const module = "github.com/shoal-rl/shoal/"

// root is the checkout.
var root, _ = filepath.Abs("../../..")

// generic are the folders that may mention no particular market or game.
var generic = []string{"algos", "cli", "figure", "models", "report", "study"}

// exempt has the files and folders within those that belong to one kind of environment.
var exempt = []string{
	// The commands for one kind.
	"cli/play.go", "cli/data.go", "cli/fit.go", "cli/screen.go", "cli/signal.go", "cli/orders.go",
	// The protocol of a price history, with its part of the results and of the report.
	"study/internal/walkforward", "study/backtest",
	"study/results/walk.go", "study/results/bars.go", "report/walks.go", "report/verdict/walk.go", "report/verdict/edge.go",
	// What earlier formats of a run folder meant.
	"study/migrations.go", "study/results/migrate.go",
}

// tradingNames are those of package envs that belong to the markets which are short, flat or long.
var tradingNames = []string{"Trading", "Trade", "Tick", "Sizes", "Order", "Spread", "Position", "Short", "Flat", "Long", "MeanPnL", "SharpeRatio"}

// declaredNames lists the kinds of the built-in environments and of their baselines, and their columns.
func declaredNames() map[string]bool {
	names := map[string]bool{}
	for _, kind := range envs.Kinds.List() {
		names[kind.Name] = true
		env := kind.New().(envs.Env)
		for _, baseline := range envs.Baselines(env) {
			names[baseline.Name] = true
		}
		if envs.Validate("env", env) == nil { // which one that needs a file or Python is not
			for _, metric := range env.Spec().AllMetrics(true) {
				names[metric.Name] = true
			}
		}
	}
	// These are words of the contract too: the name of any optimal policy, and that of an agent's aim.
	delete(names, "optimal")
	delete(names, "objective")
	return names
}

// sources parses the files in some folders, but for tests.
func sources(t *testing.T, folders ...string) map[string]*ast.File {
	t.Chdir(root)
	files := map[string]*ast.File{}
	for _, folder := range folders {
		err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
			if err == nil && strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
				files[filepath.ToSlash(path)], err = parser.ParseFile(token.NewFileSet(), path, nil, 0)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return files
}

// mentions lists what a file says of particular environments.
func mentions(file *ast.File, names map[string]bool) (found []string) {
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.BasicLit:
			text, _ := strconv.Unquote(node.Value)
			family, imported := strings.CutPrefix(text, module+"envs/")
			if names[text] || imported && family != "builtin" && family != "check" {
				found = append(found, node.Value)
			}
		case *ast.SelectorExpr:
			owner := strings.ToLower(types.ExprString(node.X))
			onSpec := strings.HasSuffix(owner, "spec") || strings.HasSuffix(owner, "spec()")
			if owner == "envs" && slices.Contains(tradingNames, node.Sel.Name) || onSpec && node.Sel.Name == "Market" || node.Sel.Name == "Trade" {
				found = append(found, types.ExprString(node))
			}
		}
		return true
	})
	return found
}

func TestGenericPackagesMentionNoMarketOrGame(t *testing.T) {
	names := declaredNames()
	for path, file := range sources(t, generic...) {
		isExempt := slices.ContainsFunc(exempt, func(start string) bool { return strings.HasPrefix(path, start) })
		if found := mentions(file, names); found != nil && !isExempt {
			t.Errorf("%s mentions %s; let the environment declare it", path, strings.Join(found, ", "))
		}
	}
}

func TestEachKindOfMentionIsFound(t *testing.T) {
	file, err := parser.ParseFile(token.NewFileSet(), "", `package p
		import "`+module+`envs/spread"
		var _ = []any{"cartpole", "minimax", "mean_pnl", envs.Long, env.Spec().Market, step.Trade, "ppo", verdict.Market}`, 0)
	if err != nil {
		t.Fatal(err)
	}
	if found := mentions(file, declaredNames()); len(found) != 7 {
		t.Errorf("found %q; want all but the last two", found)
	}
}

func TestLowerPackagesImportNothingAboveThem(t *testing.T) {
	above := map[string][]string{
		"graph":    {"models", "envs", "algos", "study", "report", "cli"},
		"cpu":      {"models", "envs", "algos", "study", "report", "cli"},
		"cuda":     {"envs", "algos", "study", "report", "cli"},
		"internal": {"envs", "algos", "study", "report", "cli"},
		"models":   {"envs", "algos", "study", "report", "cli"},
		"envs":     {"algos", "study", "report", "cli"},
		"algos":    {"study", "report", "cli"},
	}
	for folder, forbidden := range above {
		for path, file := range sources(t, folder) {
			for _, spec := range file.Imports {
				imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module)
				top, _, _ := strings.Cut(imported, "/")
				// The aids to tests stand above all, and so does the checker, which tries an environment as a study would.
				exempt := strings.HasPrefix(path, "internal/testing/") || strings.HasPrefix(path, "envs/check/")
				if ours && slices.Contains(forbidden, top) && !exempt {
					t.Errorf("%s imports %s", path, imported)
				}
			}
		}
	}
}
