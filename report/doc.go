// Package report draws report.html: one file with no scripts and no requests, for
// one run or to compare several.
//
// The page is a list of sections. Each is a file here that turns runs into blocks
// of verdicts, charts and tables, and a section that yields none is left out, so a
// run is drawn with what it has. No section knows an environment: they go by the roles
// of the metrics, and draw the pictures that the environment declared.
//
// Text reaches the page through html/template and
// package chart alone, which both escape it.
package report
