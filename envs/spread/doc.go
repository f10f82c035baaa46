// Package spread holds the simulated markets that are traded short, flat or long: ou
// and sine, with their baselines. Package exact has the arithmetic of OU's exact scores.
package spread
