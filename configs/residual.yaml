# A residual policy of 8 layers of 256 units learns the default market. It has far
# more parameters than the task needs, and shows that depth does not stop learning.
name: residual
seeds: 3
agents:
  - {kind: rule}
  - {name: residual, kind: ppo, steps: 200000, shared_trunk: true, rate: 0.0003,
     hidden: [256, 256, 256, 256, 256, 256, 256, 256], residual: true, layer_norm: true, activation: gelu}
