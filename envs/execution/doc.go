// Package execution is the sale of a large order over a few days, after Almgren and Chriss (2000).
// Selling fast moves the price, and selling slowly leaves the rest at risk.
package execution
