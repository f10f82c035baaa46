// Package examples holds programs that add a market, a simulator, a network and an
// algorithm to shoal. Its test builds each in a module of its own, outside the
// checkout, and runs its study. docs/extending.md walks through them.
package examples
