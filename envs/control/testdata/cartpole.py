"""Writes cartpole.csv: whole episodes of Gymnasium's CartPole-v1, with every kind of ending.

Run it as `python cartpole.py > cartpole.csv`. A row is a state, the action that led
to it (-1 after a reset), and that step's reward and flags.
"""

import random

import gymnasium

# The rule pushes right where angle + spin + pull * (position + velocity) + lean > 0.
# None pushes at random, so the pole falls; a lean drives the cart off the track.
RULES = [None, None, None, None, (0.0, 0.07), (0.0, -0.07), (0.1, 0.0)]


def main() -> None:
    env, coin = gymnasium.make("CartPole-v1"), random.Random(0)
    print("position,velocity,angle,spin,action,reward,terminated,truncated")
    for seed, rule in enumerate(RULES):
        state, _ = env.reset(seed=seed)
        print(*state, -1, 0, 0, 0, sep=",")
        terminated = truncated = False
        while not (terminated or truncated):
            position, velocity, angle, spin = state
            push = coin.uniform(-1, 1)
            if rule:
                push = angle + spin + rule[0] * (position + velocity) + rule[1]
            action = int(push > 0)
            state, reward, terminated, truncated, _ = env.step(action)
            print(*state, action, reward, int(terminated), int(truncated), sep=",")


if __name__ == "__main__":
    main()
