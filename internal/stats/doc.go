// Package stats has the statistics of a sample of seeds. Every function gives
// the same result for the same values, in whatever order they come.
//
// NaN in a sample stands for a seed that failed.
package stats
