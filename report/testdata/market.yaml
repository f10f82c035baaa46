seeds: 3
agents: [{kind: rule}, {kind: tabular, steps: 500}, {kind: ppo, steps: 8000}]
tests: [{name: same, steps: 300}, {name: weak, steps: 300, env: {phi: 0.995}}]
grid: [{key: agents.tabular.alpha, values: [0.1, 0.3]}]
