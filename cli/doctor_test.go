package cli

import (
	"errors"
	"strings"
	"testing"

	"github.com/shoal-rl/shoal/graph"
)

type brokenExecutor struct{ graph.Executor }

func (brokenExecutor) Load(*graph.Module) (graph.Machine, error) { return nil, errors.New("no luck") }

func TestTheDoctorReportsAnExecutorThatFails(t *testing.T) {
	var out strings.Builder
	d := doctor{out: &out}
	d.check(brokenExecutor{graph.Reference(1)})
	if !d.faulty || !strings.Contains(out.String(), "gorgonia FAILED: exact functions: no luck") {
		t.Errorf("faulty is %v after:\n%s", d.faulty, &out)
	}
}
