// Package results holds what a run leaves behind: a [Run] in memory, and the
// files of a run folder. [Read] returns from the files the same Run that was
// saved, so whatever is drawn or printed needs nothing else.
//
// The package knows no agent and no market. Which metrics a study has is data:
// see [Record.Metrics]. A value that is missing or does not apply is NaN in
// memory, empty in a CSV file and null in a JSON file.
//
// A study without a grid has one point and one market, both numbered 0.
package results
