# A pendulum is swung up by a real-valued torque, beside a rule that pumps its energy and random torques.
name: pendulum
seeds: 10
env: {kind: pendulum}
agents:
  - {kind: energy}
  - {kind: random}
  - {kind: ppo}
tests:
  # Two hundred episodes.
  - {name: same, steps: 40000}
