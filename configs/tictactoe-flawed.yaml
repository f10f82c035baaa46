# A value table learns to exploit an opponent's blind spot, which moves halfway
# through training. A perfect player never loses, but wins only by chance.
name: tictactoe-flawed
seeds: 10
env: {kind: tictactoe, opponent: flawed, first_flaw: top, flaw: left, change_at: 200000}
agents:
  - {kind: minimax}
  - {kind: value-table, steps: 400000}
  # This one stops as the flaw changes, and shows what the other had to unlearn.
  - {name: before-the-change, kind: value-table, steps: 200000}
tests:
  - {name: new-flaw, steps: 90000}
  - {name: old-flaw, steps: 90000, env: {flaw: top}}
curves: {points: 20}
