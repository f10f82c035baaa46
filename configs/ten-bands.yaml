# A table with ten bands and 100,000 days faces the usual seven and 40,000. A third
# table has only the longer path, to tell the two changes apart.
name: ten-bands
seeds: 200
env: {kind: ou, phi: 0.97, cost: 0.05}
agents:
  - {kind: rule}
  - {kind: optimal}
  - {kind: tabular, bands: 7, steps: 40000}
  - {name: seven-bands, kind: tabular, bands: 7, steps: 100000}
  - {name: ten-bands, kind: tabular, bands: 10, steps: 100000}
compare: [[ten-bands, seven-bands]]
