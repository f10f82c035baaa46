# A search tunes PPO for a short training, where trades cost ten times as much as in ou.yaml. It draws points
# from wide ranges, and gives the best of them more steps and seeds. The winner is then trained and tested
# on fresh seeds, beside PPO's defaults.
name: search
seeds: 20
env: {kind: ou, phi: 0.97, cost: 0.5}
agents:
  - {kind: rule}
  - {name: default, kind: ppo, steps: 50000}
  - {kind: ppo, steps: 50000}
compare: [[ppo, default]]
search:
  points: 64
  ranges:
    - {key: agents.ppo.rate, from: 0.00001, to: 0.1, scale: log}
    - {key: agents.ppo.entropy, from: 0.0001, to: 1, scale: log}
    - {key: agents.ppo.gamma, from: 0.5, to: 0.999, scale: log-complement}
    - {key: agents.ppo.hidden, from: 4, to: 64, scale: log}   # the width of each layer
