# Execution with a signal, and impact that grows as a square root and decays. No optimum
# is known. Almgren and Chriss's schedule knows only of the linear impact.
name: execution-impact
seeds: 10
env: {kind: execution, signal: 0.5, square_root: 0.002, transient: 2e-6}
agents:
  - {kind: twap}
  - {kind: almgren-chriss}
  - {kind: sac}
  - {kind: pathwise}
tests:
  - {name: same}
  # The learners have too high an idea of their impact.
  - {name: linear, env: {square_root: 0, transient: 0}}
  # They still see the signal, which says nothing of the price.
  - {name: no-signal, env: {signal: 0}}
