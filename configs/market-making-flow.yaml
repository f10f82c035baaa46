# Market making where orders come in bursts, and the mid moves against each fill. No
# optimum is known. `unclustered` has the best quotes for a model without the bursts.
name: market-making-flow
seeds: 10
env: {kind: market-making, arrivals: 80, clustering: 0.9, adverse: 0.3}
agents:
  - {kind: stoikov}
  - {kind: unclustered}
  - {kind: ppo}
  - {kind: sac}
tests:
  - {name: same}
  # Neither bursts nor adverse moves, which is the only market that stoikov knows.
  - {name: plain, env: {clustering: 0, adverse: 0}}
  # Fills are far more costly than anyone has allowed for.
  - {name: toxic, env: {adverse: 1.5}}
