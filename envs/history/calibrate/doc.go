// Package calibrate fits an Ornstein–Uhlenbeck process to the whole of a price history, tests
// whether the prices revert at all, and writes a study that trades them. It is what shoal fit runs.
package calibrate
