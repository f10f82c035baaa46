// Package evaluation runs trained policies, in any environment and on any executor.
//
// A [Test] gives an environment's metrics, a [Recording] keeps every step, [Queries]
// ask what a policy would do, and a [Game] takes turns with moves from outside. Each is a
// module: load it on an executor, and call its Run with the machine and a wave of seeds.
package evaluation
