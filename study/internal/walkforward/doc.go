// Package walkforward is the protocol for a price history. Each agent is trained once for each fold, on the
// bars before it, and is scored on the folds joined. It is also trained on all the bars, which gives the final policy.
//
// The executor asks each policy once what it would order at every bar, from each position that it tells apart.
// All else is booked from those responses on the host: an ensemble holds them for the seeds of one
// training, and a trackRecord joins the ensembles of successive folds, for each seed and for their vote.
package walkforward
