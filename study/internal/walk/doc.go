// Package walk turns the responses of policies on a price history into their record.
//
// A [Part] is one training's seeds on the bars that they are scored on. A [Record] puts the
// parts of successive folds together, for every seed and for the vote of all.
package walk
