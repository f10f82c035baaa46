# Does Q-learning need a replay to trade the OU market?
name: online-q
seeds: 5
agents:
  - {kind: rule}
  - {kind: online-q}
