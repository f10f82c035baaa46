// Package portfolio is the market of Gârleanu and Pedersen (2013): correlated assets whose
// returns are predicted by signals that fade at different speeds, traded at a quadratic cost.
//
// Signals, holdings and actions are rows, with a number for each asset.
package portfolio
