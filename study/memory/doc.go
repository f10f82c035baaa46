// Package memory fits a study into the memory that the process may use.
package memory
