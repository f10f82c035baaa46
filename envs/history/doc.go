// Package history is the market of a user's price files: the environment of kind prices.
//
// A [Source] names the files, and reads them as a [History]. [Prices] adds the terms of
// trade, and cuts the history into folds. For each fold it fits a [Calibration] and builds
// the environment to train on, both from the fold's training part and nothing later.
//
// A position of 1 holds one unit of the file's asset, less Ratio units of the hedge. P&L is
// in the file's price units. Moves and costs are worked out in float64, and only then
// become the float32 tables of a [Market], so no price is too large or too small for them.
package history
