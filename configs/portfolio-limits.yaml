# A long-only portfolio with a limit on leverage and proportional costs. No optimum is
# known. The baseline aim is Gârleanu and Pedersen's rule, cut down to the limits.
name: portfolio-limits
seeds: 10
env: {kind: portfolio, long_only: true, leverage: 2, proportional_cost: 0.05}
agents:
  - {kind: myopic}
  - {kind: aim}
  - {kind: ppo}
  - {kind: pathwise}
tests:
  - {name: same}
  # The signals fade sooner than anyone expects.
  - {name: faster, env: {fast: 0.2, slow: 0.8}}
  # They say nothing of the prices, so that any holding loses.
  - {name: no-signal, env: {signal: 0}}
