"""Work that is done once, by whichever thread asks first."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Made = TypeVar("Made")


class Memo:
    """It holds only what can be made again, so a copy or a pickle of it is empty."""

    def __init__(self) -> None:
        self._lock, self._made = threading.RLock(), dict[Hashable, Any]()

    def __reduce__(self) -> Any:
        return Memo, ()

    def peek(self, key: Hashable) -> Any:
        return self._made.get(key)

    def get(
        self,
        key: Hashable,
        make: Callable[[], Made],
        suffices: Callable[[Made], bool] = lambda made: True,
    ) -> Made:
        """What is kept under the key; if there is nothing that `suffices`, what `make` returns."""
        if (made := self._made.get(key)) is None or not suffices(made):
            with self._lock:
                if (made := self._made.get(key)) is None or not suffices(made):
                    made = self._made[key] = make()
        return made
