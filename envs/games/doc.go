// Package games holds board games, with their opponents and perfect players.
package games
