// Package chart draws the report's kinds of figure with gonum.org/v1/plot, as
// SVG for a page to include. It knows nothing of studies.
//
// A chart is about as wide as a phone, so that its text stays legible there, and
// a wider page sets several side by side. Titles and legends are the page's job,
// since HTML wraps long names. Numbers that are not finite are left out.
package chart
