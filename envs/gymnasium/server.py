"""Serves Gymnasium environments to shoal, over standard input and output.

A message is a one-byte tag, a four-byte length and a payload, all little-endian. Each request gets one reply.

    request   payload                                  reply
    o(pen)    JSON: the keys of the config             JSON: the spaces and the time limit
    r(eset)   a uint32 seed for each episode           float32 observations
    s(tep)    uint32 last and seed, float32 action     float32 reward, terminated, truncated, observation, first one
    c(lose)   nothing                                  nothing

A reply's tag is k, or with a text u (a package is unavailable) or e (any other error).
"""

from __future__ import annotations

import json
import os
import signal
import struct
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from typing import Any, BinaryIO

HEADER = struct.Struct("<cI")
GREETING = b"\nshoal serves gymnasium\n"
STEP = ("observation", "reward", "terminated", "truncated", "info")
NO_BOUND = 1e30  # many environments write the largest float for a bound that they lack


class Refusal(Exception):
    """A mistake in the config. Its text starts with the key."""


class Unavailable(Refusal):
    """A package is not installed."""


class Batch:
    """Episodes of one environment, side by side."""

    def __init__(self, arguments: dict[str, Any]) -> None:
        # These are imported late, so that neither their absence nor their prints can break the pipe.
        try:
            import gymnasium
            import numpy
        except ImportError as error:
            raise Unavailable(f"kind: {sys.executable} cannot import gymnasium ({error})") from error
        self.gym, self.np = gymnasium, numpy
        self.id: str = arguments["id"]
        if ":" in self.id and "" not in sys.path:
            sys.path.insert(0, "")  # the user's module may be in the working folder
        self.options: dict[str, Any] = {"disable_env_checker": True, **arguments["options"]}
        if arguments["episode"]:
            self.options["max_episode_steps"] = arguments["episode"]
        self.envs = [self.make()]

        self.action_space, self.space = self.envs[0].action_space, self.envs[0].observation_space
        self.actions = self.describe_actions(arguments["action_bound"])
        if not self.space.is_np_flattenable:
            raise Refusal(f"id: {self.id} has the observations {self.space}; allowed: a fixed count of numbers")
        self.one_hot: bool = arguments["one_hot"]
        self.features = list(self.describe_features(self.space))

    def make(self) -> Any:
        try:
            return self.gym.make(self.id, **self.options)
        except self.gym.error.DependencyNotInstalled as error:
            raise Unavailable(f"id: {self.id} needs another package ({error})") from error
        except (self.gym.error.Error, ImportError) as error:
            raise Refusal(f"id: {error}; allowed: a registered id, as in LunarLander-v3 or MODULE:ID") from error
        except Exception as error:
            key = "options" if len(self.options) > 1 else "id"
            raise Refusal(f"{key}: {self.id} could not be made: {describe(error)}") from error

    def facts(self) -> bytes:
        limit = self.envs[0].spec.max_episode_steps or 0
        return json.dumps({"features": self.features, "limit": limit, **self.actions}).encode()

    def describe_actions(self, bound: float) -> dict[str, Any]:
        """Returns the Actions, Choices or Controls of shoal's Spec. The bound stands in for any that a Box lacks."""
        space, spaces, np = self.action_space, self.gym.spaces, self.np
        if isinstance(space, spaces.Discrete):
            return {"actions": int(space.n)}
        if isinstance(space, spaces.MultiDiscrete):
            return {"choices": space.nvec.ravel().tolist()}
        if not isinstance(space, spaces.Box):
            raise Refusal(f"id: {self.id} has the actions {space}; allowed: Discrete, MultiDiscrete or Box actions")
        low, high = space.low.astype(float), space.high.astype(float)
        has_low, has_high = space.bounded_below & (low > -NO_BOUND), space.bounded_above & (high < NO_BOUND)
        if not bound and not np.all(has_low & has_high):
            raise Refusal(
                f"action_bound: {self.id} has the unbounded actions {space}, and learners need a range; "
                "give the largest size of an action, as in action_bound: 10"
            )
        ranges = zip(np.where(has_low, low, -bound).flat, np.where(has_high, high, bound).flat, strict=True)
        return {"controls": [{"name": f"action-{i}", "low": a, "high": b} for i, (a, b) in enumerate(ranges, 1)]}

    def action(self, numbers: list[float]) -> Any:
        """Turns shoal's row of numbers, in which choices count from 0, into a member of the action space."""
        space, np = self.action_space, self.np
        if "actions" in self.actions:
            return int(space.start) + int(numbers[0])
        action = np.reshape(numbers, space.shape)
        if "choices" in self.actions:
            return np.asarray(space.start + action, space.dtype)
        if space.dtype.kind != "f":
            action = np.rint(action)
        return np.asarray(np.clip(action, space.low, space.high), space.dtype)  # float32 may have rounded a bound

    def describe_features(self, space: Any) -> Iterator[dict[str, int]]:
        """Yields the Lowest and the Levels of each number that numbers() gives, or nothing of a continuous one."""
        spaces = self.gym.spaces
        if self.one_hot or not isinstance(space, (spaces.Discrete, spaces.MultiDiscrete, spaces.Tuple, spaces.Dict)):
            yield from [{}] * spaces.flatdim(space)
        elif isinstance(space, (spaces.Tuple, spaces.Dict)):
            for key in keys(space):
                yield from self.describe_features(space[key])
        else:
            counts = space.n if isinstance(space, spaces.Discrete) else space.nvec
            for lowest, levels in zip(self.np.ravel(space.start), self.np.ravel(counts), strict=True):
                yield {"lowest": int(lowest), "levels": int(levels)}

    def numbers(self, space: Any, seen: Any) -> Any:
        """Is gymnasium.spaces.flatten, but that a discrete value stays one number."""
        spaces = self.gym.spaces
        if self.one_hot or not isinstance(space, (spaces.Discrete, spaces.MultiDiscrete, spaces.Tuple, spaces.Dict)):
            return spaces.flatten(space, seen)
        if isinstance(space, (spaces.Tuple, spaces.Dict)):
            return [x for key in keys(space) for x in self.numbers(space[key], seen[key])]
        if isinstance(space, spaces.Discrete):
            inside = space.start <= seen < space.start + space.n
        else:
            inside = self.np.all((space.start <= seen) & (seen < space.start + space.nvec))
        if not inside:
            raise ValueError(f"the observation {seen} is not in {space}")
        return self.np.ravel(seen)

    def flatten(self, seen: Any) -> Any:
        if seen is None:
            raise ValueError("an observation is missing; return one from every step, the final one included")
        flat = self.numbers(self.space, seen)
        if len(flat) != len(self.features):
            raise ValueError(f"an observation has {len(flat)} numbers, but observation_space has {len(self.features)}")
        return flat

    def start(self, env: Any, seed: int) -> Any:
        seen, _ = parts(env.reset(seed=seed), "reset", ("observation", "info"))
        return self.flatten(seen)

    def reset(self, payload: bytes) -> bytes:
        seeds = [seed for (seed,) in struct.iter_unpack("<I", payload)]
        self.envs += [self.make() for _ in range(len(seeds) - len(self.envs))]
        rows = self.np.zeros((len(seeds), len(self.features)), "<f4")
        for i, seed in enumerate(seeds):
            rows[i] = self.start(self.envs[i], seed)
        return rows.tobytes()

    def step(self, payload: bytes) -> bytes:
        first = 3 + len(self.features)
        rows = self.np.zeros((len(self.envs), first + len(self.features)), "<f4")
        move = f"<2I{len(payload) // (4 * len(self.envs)) - 2}f"
        for i, (last, seed, *action) in enumerate(struct.iter_unpack(move, payload)):
            env, row = self.envs[i], rows[i]
            seen, reward, terminated, truncated, _ = parts(env.step(self.action(action)), "step", STEP)
            row[:3] = float(reward), bool(terminated), bool(truncated)
            row[3:first] = self.flatten(seen)
            if terminated or truncated or last:
                row[first:] = self.start(env, seed)
        return rows.tobytes()

    def close(self, _: bytes) -> bytes:
        while self.envs:
            self.envs.pop().close()
        return b""


def keys(space: Any) -> Any:
    """Returns the keys of a Dict space, or the indices of a Tuple."""
    return space.spaces if isinstance(space.spaces, dict) else range(len(space))


def parts(result: Any, method: str, names: tuple[str, ...]) -> tuple[Any, ...]:
    if not isinstance(result, tuple) or len(result) != len(names):
        raise TypeError(f"{method} must return the tuple ({', '.join(names)}), unlike in the old Gym")
    return result


def describe(error: Exception) -> str:
    place = traceback.extract_tb(error.__traceback__)[-1]
    where = "" if place.filename == "<string>" else f" ({place.filename}:{place.lineno})"
    return f"{type(error).__name__}: {error}{where}"


def take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Moves the pipes out of an environment's reach. What it prints, from C too, goes to standard error."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, replies


def outlive_nobody(parent: int) -> None:
    """Ends the process after shoal's, even if an environment is stuck and never sees the pipe close."""
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for shoal to handle
    threading.Thread(target=outlive_nobody, args=(os.getppid(),), daemon=True).start()
    requests, replies = take_pipes()
    replies.write(GREETING)
    replies.flush()

    while header := requests.read(HEADER.size):
        tag, length = HEADER.unpack(header)
        payload, status = requests.read(length), b"k"
        try:
            if tag == b"o":
                batch = Batch(json.loads(payload))
                reply = batch.facts()
            else:
                reply = {b"r": batch.reset, b"s": batch.step, b"c": batch.close}[tag](payload)
        except Refusal as refusal:
            status, reply = b"u" if isinstance(refusal, Unavailable) else b"e", str(refusal).encode(errors="replace")
        except Exception as error:
            status, reply = b"e", f"id: the environment failed with {describe(error)}".encode(errors="replace")
        replies.write(HEADER.pack(status, len(reply)) + reply)
        replies.flush()


if __name__ == "__main__":
    main()
