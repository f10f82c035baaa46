// Package cli is the shoal command: flags, the choice of a device, and printing.
//
// It is a package so that a program which registers its own environments or
// algorithms gets the whole command with them:
//
//	func main() { os.Exit(cli.Main()) }
package cli
