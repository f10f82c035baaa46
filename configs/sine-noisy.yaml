# A damped spring with shocks to its momentum and its price, seen through windows
# of 16 and 64 steps. A Kalman filter earns 13.0 an episode.
name: sine-noisy
seeds: 10
env: {kind: sine, amplitude: 1, damping: 0.002, momentum_noise: 0.0002, price_noise: 0.1}
agents:
  - {kind: rule}
  - {kind: optimal}
  # With no costs, a position matters for one step alone.
  - {kind: ppo, steps: 2512000, gamma: 0, rate: 0.001}
tests:
  # 2,000 episodes, since one has a deviation of about 4.
  - {name: same, steps: 2512000}
grid:
  - {key: env.window, values: [16, 64]}
