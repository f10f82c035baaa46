// Package exact scores policies on the OU market with no path noise, and finds
// the best ones.
//
// A [Policy] that sees only spread and position makes a Markov chain of the two.
// [Market.Score] solves for the long-run law of that chain, and so gives what an
// endless test would, to about six digits. The package is plain arithmetic on the
// host; algos.Survey reads a trained agent's Policy from the device.
package exact
