"""One small environment, with a habit to be chosen for each test."""

import os
import random
import time
from typing import Any

import gymnasium
import numpy
from gymnasium import spaces


class Toy(gymnasium.Env[Any, Any]):
    """Shows its age and a random number, and pays the action, which is 5 or 6."""

    def __init__(self, habit: str = "", at: int = 3) -> None:
        self.habit, self.at, self.age = habit, at, 0
        self.action_space = spaces.Box(-1, 1) if habit == "continuous" else spaces.Discrete(2, start=5)
        self.observation_space = spaces.Box(0, 100, (2,))
        if habit == "picture":
            self.observation_space = spaces.Box(0, 1, (84, 84))
        if habit == "sequence":
            self.observation_space = spaces.Sequence(spaces.Discrete(2))
        if habit == "needs":
            raise gymnasium.error.DependencyNotInstalled("Box9D is not installed")

    def seen(self) -> Any:
        return numpy.array([self.age, random.random() if self.habit == "unseeded" else self.np_random.random()])

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self.age = 0
        return self.seen() if self.habit == "old" else (self.seen(), {})

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        self.age += 1
        seen, reward = self.seen(), float(action)
        match self.habit if self.age == self.at else "":
            case "prints":
                print(end=" ", flush=True)
                os.write(1, b" ")
                assert os.read(0, 1) == b""
            case "dies":
                os._exit(7)
            case "hangs":
                time.sleep(3600)
            case "raises":
                raise KeyError("no such price")
            case "blind":
                seen = None
            case "nan":
                reward = float("nan")
        return seen, reward, False, False, {}


gymnasium.register("Toy-v0", "toys:Toy", max_episode_steps=4)
gymnasium.register("Endless-v0", "toys:Toy")
