"""Small environments, with a habit or a space to be chosen for each test."""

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
        self.action_space = spaces.MultiBinary(2) if habit == "flags" else spaces.Discrete(2, start=5)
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


SPACES: dict[str, spaces.Space[Any]] = {
    "matrix": spaces.Box(numpy.array([[-0.1, 0], [2, 3]]), numpy.array([[0.1, 1], [4, 5]]), dtype=numpy.float64),
    "scalar": spaces.Box(-2, 2, ()),
    "whole": spaces.Box(-3, 3, (2,), numpy.int8),
    "open": spaces.Box(numpy.array([0, -numpy.finfo("f").max], "f"), numpy.array([numpy.inf, 1], "f")),
    "choices": spaces.MultiDiscrete([[2, 3]], start=[[-1, 10]]),
}


class Echo(gymnasium.Env[Any, Any]):
    """Shows its action, which must be a member of its space."""

    def __init__(self, space: str) -> None:
        self.action_space = SPACES[space]
        self.observation_space = spaces.Box(-99, 99, self.action_space.shape)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        return numpy.zeros(self.action_space.shape or ()), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        assert action.dtype == self.action_space.dtype and self.action_space.contains(action), action
        return action, 0, False, False, {}


class Mixed(gymnasium.Env[Any, Any]):
    """Shows one observation with discrete and continuous parts."""

    def __init__(self, room: int = 7) -> None:
        self.action_space = spaces.Discrete(2)
        parts = spaces.Tuple([spaces.Box(0, 1), spaces.MultiDiscrete([2, 4], start=[0, -2])])
        self.observation_space = spaces.Dict({"room": spaces.Discrete(3, start=5), "also": parts})
        self.seen = {"room": room, "also": ([0.5], [1, -2])}

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        return self.seen, {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        return self.seen, 0, False, False, {}


gymnasium.register("Echo-v0", "toys:Echo", max_episode_steps=4)
gymnasium.register("Mixed-v0", "toys:Mixed", max_episode_steps=4)
gymnasium.register("Toy-v0", "toys:Toy", max_episode_steps=4)
gymnasium.register("Endless-v0", "toys:Toy")
