# A pendulum is swung up by a real-valued torque, beside a rule that pumps its energy and random torques.
name: pendulum
seeds: 10
env: {kind: pendulum}
agents:
  - {kind: energy}
  - {kind: random}
  - {kind: ppo}
  # These learn from a replay, and need far fewer steps.
  - {kind: sac, steps: 20000}
  - {kind: td3, steps: 20000}
tests:
  # Two hundred episodes.
  - {name: same, steps: 40000}
