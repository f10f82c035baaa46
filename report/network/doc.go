// Package network measures an agent without training it: its layers, and the
// arithmetic and memory that one seed takes. It reads them off the agent's own
// graphs, so it serves users' algorithms and networks too.
package network
