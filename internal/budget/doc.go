// Package budget fits a study into the memory that the process may use.
package budget
