"""Writes pendulum.csv: two whole episodes of Gymnasium's Pendulum-v1.

Run it as `python pendulum.py > pendulum.csv`. A row is a state, the torque that was asked
for there, and what the step gave. The angle is Gymnasium's own, which counts whole turns.
"""

import math
import random

import gymnasium


def main() -> None:
    env, coin = gymnasium.make("Pendulum-v1"), random.Random(0)
    print("angle,spin,torque,next_cos,next_sin,next_spin,reward,terminated,truncated")
    for seed in range(2):
        env.reset(seed=seed)
        truncated = False
        while not truncated:
            angle, spin = env.unwrapped.state
            # Random torques go beyond the bounds. Pushing along the spin reaches the top speed.
            torque = math.copysign(2, spin) if seed else coin.uniform(-3, 3)
            seen, reward, terminated, truncated, _ = env.step([torque])
            row = (angle, spin, torque, *seen, reward, terminated, truncated)
            print(*(f"{float(x):.9g}" for x in row), sep=",")


if __name__ == "__main__":
    main()
