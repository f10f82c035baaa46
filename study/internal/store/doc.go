// Package store keeps a run's work on disk, so that it survives any interruption.
//
// Work is kept in pieces: safetensors files that hold some seeds each. A piece is
// written once, under a name that ends in its checksum, and never changes. So
// writers cannot tear each other's files whatever the file system's locks do, and
// damage is found before anything is read as data.
//
// The package knows no agent and no market. docs/run-folder.md has the format.
package store
