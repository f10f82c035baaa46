# Do gated units trade the OU market better than the usual layers?
name: gated
seeds: 5
agents:
  - {kind: rule}
  - {name: mlp, kind: ppo, steps: 100000}
  - {name: gated, kind: ppo, steps: 100000, network: gated}
compare:
  - [gated, mlp]
