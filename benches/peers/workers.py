"""Shares shards among threads. PyTorch and XLA both release the GIL while they compute."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, TypeVar

Shard = TypeVar("Shard")
Result = TypeVar("Result")


class Workers(Generic[Shard]):
    def __init__(
        self, count: int, shards: list[Shard], start: Callable[[], object] | None = None
    ) -> None:
        """`start` runs once on each new thread."""
        each = len(shards) // count
        self._shares = [shards[first : first + each] for first in range(0, len(shards), each)]
        self._map = ThreadPoolExecutor(count, initializer=start).map if count > 1 else map

    def run(self, task: Callable[[list[Shard]], Result]) -> list[Result]:
        """Runs `task` on each worker's shards, and gives the results in the shards' order."""
        return list(self._map(task, self._shares))
