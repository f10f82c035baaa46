// Package terminal sets a finished run's tables and verdicts as plain text.
//
// It names no metric. Each score gets a table, the metrics of conduct share one, and a
// column or a table appears when the run's summary has the figures for it.
package terminal
