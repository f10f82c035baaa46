// Package check finds the usual mistakes in an environment, by playing it. It treats
// graphs and plain Go alike, and is what shoal check runs.
//
// [Env] suits a test beside the environment:
//
//	if _, err := check.Env(t.Context(), market); err != nil {
//		t.Fatal(err)
//	}
package check
