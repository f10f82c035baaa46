// Package history is the market of a user's price files: the environment of kind prices.
//
// A [Source] names the files, and reads them as a [Panel] with a [History] for each asset. [Prices] adds the
// [Terms] of trade, and cuts the panel into folds. For each fold it fits a [Calibration] and builds the
// [Market] to train on, both from the fold's training part and nothing later. [Book] trades the folds.
//
// A policy trades each [Instrument], an asset or a pair, by that instrument's own [Input] values. Inputs, moves and costs
// are worked out in float64, and only then become float32 tables, so no price is too large or too small for them.
package history
