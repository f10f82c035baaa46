// Package prices reads dated series from the files that vendors and spreadsheets write.
//
// [Read] finds a file's table, its date and price columns, the order of day and month
// and the decimal mark. It decides each once for the whole file, from evidence in the
// file. Where the evidence does not decide, or a row contradicts it, the error names
// the line and the key of [Layout] that would decide it.
//
// [ReadAssets] reads many assets at once, from a wide table, a long one, or a folder.
//
// [Cleaning.Clean] drops values that cannot be prices, and handles stock splits.
//
// [Join], [Union] and [Series.AsOf] line series up without letting a later value reach
// an earlier bar. docs/price-files.md has the rules and the limits.
package prices
