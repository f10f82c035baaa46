# A table and a network learn Tic-Tac-Toe by playing themselves, and then meet a
# perfect player from either side. `shoal play runs/tictactoe` lets you try.
name: tictactoe
seeds: 10
env: {kind: tictactoe, self_play: true, opponent: perfect}
agents:
  - {kind: minimax}
  - {kind: random}
  - {kind: value-table}
  - {kind: value-network}
tests:
  # A game takes at most 9 steps, so these are 10,000 games each.
  - {name: first, steps: 90000, env: {side: first}}
  - {name: second, steps: 90000, env: {side: second}}
  - {name: random, steps: 90000, env: {opponent: random}}
