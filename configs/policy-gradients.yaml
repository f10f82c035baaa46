# Four policy gradients trade the default OU market, with their default keys.
name: policy-gradients
seeds: 10
env: {kind: ou}
agents:
  - {kind: rule}
  - {kind: reinforce}
  - {kind: a2c}
  - {kind: trpo}
  - {kind: ppo}
