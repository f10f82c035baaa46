package kernel

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// The compiler's time grows faster than a function's length, and a first run waits
// for it. So a kernel is many functions, and equal products are the same one.

// function moves steps out of the kernel's own function, and calls them from there.
func (g *generator) function(body []*step) *step {
	name := g.fresh("level")
	variables := g.variables()
	f := enclose("", 1, body)
	f.code = functionHead(name, variables) + g.memory.declarations(f.uses)
	f.call = call(name, variables)
	return f
}

// variables lists those of the open loops.
func (g *generator) variables() []string { return slices.Sorted(maps.Values(g.counters)) }

func functionHead(name string, parameters []string) string {
	var list []string
	for _, p := range parameters {
		list = append(list, "int "+p)
	}
	return fmt.Sprintf("LONG void %s(%s) {\nPOINTERS;\n", name, strings.Join(list, ", "))
}

func call(name string, arguments []string) string {
	return fmt.Sprintf("%s(%s);\n", name, strings.Join(arguments, ", "))
}

// numbered matches the names that the generator makes up.
var numbered = regexp.MustCompile(`\b(v|entry|counter|buffer|constant|kept|tile|panel)\d+\b|\btile\b`)

// outline replaces a pass by the call of a function, which takes the places of its
// slots. A layer of the same shape, in this network or another, then needs no more code.
func (g *generator) outline(pass *step) {
	slots := map[string]*slot{}
	for _, s := range slotsOf(pass.uses) {
		slots[s.name] = s
	}
	var parameters, arguments []string
	var pointers strings.Builder
	names := map[string]string{}
	body := numbered.ReplaceAllStringFunc(pass.code, func(old string) string {
		if names[old] != "" {
			return names[old]
		}
		name := fmt.Sprint("x", len(names))
		names[old] = name
		if s := slots[old]; s != nil {
			// An offset in vectors lets the compiler see that the slot is aligned.
			parameters = append(parameters, name+"_at")
			arguments = append(arguments, fmt.Sprint(s.offset/vector))
			fmt.Fprintf(&pointers, "const auto %s = %s;\n", name, g.memory.pointer(s.typ, s.space, fmt.Sprintf("%s_at * %d", name, vector)))
		} else if old == "tile" || slices.Contains(g.variables(), old) {
			parameters = append(parameters, name)
			arguments = append(arguments, old)
		}
		return name
	})
	body = pointers.String() + body + "}\n"

	key := fmt.Sprint(parameters, body)
	if g.outlined[key] == "" {
		g.outlined[key] = g.fresh("product")
		pass.definition = functionHead(g.outlined[key], parameters) + body
	}
	pass.code = call(g.outlined[key], arguments)
}
