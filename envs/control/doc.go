// Package control holds the classic control tasks, equal to Gymnasium's.
package control
