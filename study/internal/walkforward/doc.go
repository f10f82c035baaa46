// Package walkforward is the protocol for a price history. Each agent is trained once for each fold, on the
// bars before it, and is scored on the folds joined. It is also trained on all the bars, which gives the final policy.
//
// A [Part] is one training's seeds on the bars that they are scored on. A [Record] puts the
// parts of successive folds together, for every seed and for the vote of all.
package walkforward
