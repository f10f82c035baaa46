package study

import "runtime/debug"

const modulePath = "github.com/shoal-rl/shoal"

// Version is the version of shoal in this binary, as the Go tool recorded it.
// It is "(devel)" after go run, which records none.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == modulePath && m.Version != "" {
				return m.Version
			}
		}
	}
	return "(devel)"
}
