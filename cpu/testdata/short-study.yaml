# A little training of each shape, for scripts/test-arm to compare between processors.
name: short-study
seeds: 2
env: {kind: ou, episode: 50}
agents:
  - {kind: ppo, name: ppo-one-env, steps: 1024, envs: 1, horizon: 256, hidden: [64, 64], epochs: 2}
  - {kind: ppo, name: ppo-gru, steps: 512, envs: 16, horizon: 16, epochs: 1, network: gru, window: 4, hidden: [16]}
  - {kind: a2c, name: a2c-transformer, steps: 256, envs: 4, horizon: 16, network: transformer, window: 4, hidden: [16, 16]}
  - {kind: dqn, steps: 800, batch: 100, hidden: [32, 32]}
  - {kind: tabular, steps: 5000}
tests:
  - {name: same, steps: 500}
curves: {points: 2}
