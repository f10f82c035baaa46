package testutil

import (
	"cmp"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Missing ends a test that lacks a tool. That is a failure in CI, which installs them all.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}

// Python returns an interpreter that has the modules: SHOAL_PYTHON, or else python3.
func Python(t testing.TB, modules ...string) string {
	t.Helper()
	return PythonOf(t, "python", modules...)
}

// PythonOf is [Python] for the environment that one of the scripts fetches, and that SHOAL_SCRIPT names.
func PythonOf(t testing.TB, script string, modules ...string) string {
	t.Helper()
	variable := "SHOAL_" + strings.ToUpper(script)
	python := cmp.Or(os.Getenv(variable), "python3")
	const probe = "import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))"
	if err := exec.CommandContext(t.Context(), python, append([]string{"-c", probe}, modules...)...).Run(); err != nil {
		Missing(t, "%s cannot import %s (%v); set %s=$(scripts/%s)/bin/python", python, strings.Join(modules, ", "), err, variable, script)
	}
	return python
}
