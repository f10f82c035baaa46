// Package stats has the statistics of a sample of seeds, and finds the outliers of a series.
// A sample gives the same result for the same values, in whatever order they come.
//
// NaN in a sample stands for a seed that failed.
package stats
