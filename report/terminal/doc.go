// Package terminal sets a run's tables and verdicts as plain text.
//
// [Summary] leads to the answer, within [Width] columns: one table, and a line or two for each verdict.
// In [Full] each score gets a table, and the metrics of conduct share one. Neither names a metric:
// a column or a table appears when the run's summary has the figures for it.
package terminal
