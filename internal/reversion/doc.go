// Package reversion measures mean reversion: it fits an Ornstein–Uhlenbeck process and a
// hedge ratio, and tests whether a series or a pair reverts at all.
//
// Every function depends on the values passed and nothing else, so a fit to the training
// part of a history knows nothing of the rest.
package reversion
