# Does PPO beat the rule where the spread jumps, and still when the jumps stop?
name: jumpy
seeds: 5
env: {kind: jumpy, cost: 0.1}
agents:
  - {kind: rule}
  - {kind: ppo, steps: 100000}
tests:
  - {name: same}
  - {name: calm, env: {chance: 0}}
