# Does depth help, when the spread is seen through noise? The optimum is a Kalman
# filter with a threshold. Agents named plain-* see only the latest observation, and
# the others the latest 16, so that depth and memory can be told apart.
name: depth
seeds: 10
env: {kind: ou, phi: 0.97, cost: 0.05, noise: 4}
agents:
  - {kind: optimal}
  - {name: plain-rule, kind: rule}
  - {name: plain-tabular, kind: tabular, steps: 500000}
  - {name: plain-shallow, kind: ppo, steps: 500000, lambda: 0.5, shared_trunk: true,
     hidden: [16]}
  - {name: plain-deep, kind: ppo, steps: 500000, lambda: 0.5, shared_trunk: true,
     hidden: [32, 32, 32, 32], residual: true, layer_norm: true, activation: gelu, rate: 0.001}
  - {name: shallow, kind: ppo, steps: 500000, lambda: 0.5, shared_trunk: true,
     window: 16, hidden: [16]}
  - {name: deep, kind: ppo, steps: 500000, lambda: 0.5, shared_trunk: true,
     window: 16, hidden: [32, 32, 32, 32], residual: true, layer_norm: true, activation: gelu, rate: 0.001}
  - {name: conv, kind: ppo, steps: 500000, lambda: 0.5, shared_trunk: true,
     window: 16, network: conv, hidden: [8, 8]}
  - {name: gru, kind: ppo, steps: 500000, lambda: 0.5, shared_trunk: true,
     window: 16, network: gru, hidden: [8]}
  - {name: lstm, kind: ppo, steps: 500000, lambda: 0.5, shared_trunk: true,
     window: 16, network: lstm, hidden: [8]}
  - {name: transformer, kind: ppo, steps: 500000, lambda: 0.5, shared_trunk: true,
     window: 16, network: transformer, hidden: [16], epochs: 2}
tests:
  # A difference of 1% takes about a million days to show. Episodes run side by side.
  - {name: same, steps: 1280000, env: {episode: 10000}}
compare:
  - [plain-deep, plain-shallow]
  - [deep, shallow]
  - [shallow, plain-shallow]
  - [transformer, optimal]
