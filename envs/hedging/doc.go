// Package hedging is the market of Buehler, Gonon, Teichmann and Wood (2019): the agent has
// sold a European option, and hedges it once a day at a cost in proportion to what it trades.
//
// With W the seller's final P&L, the objective is the certainty equivalent −ln E[exp(−a·W)]/a,
// or else W's expected shortfall. Its negative is the price that the seller must ask.
package hedging
