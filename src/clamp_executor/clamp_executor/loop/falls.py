"""A load is let fall more than 2 cm only if a person has agreed to that."""

from collections.abc import Iterable

from clamp_core.errors import ExecutionError
from clamp_executor.failures import Fall
from clamp_executor.manipulation.site import SHORT_FALL

# One look measures a fall a little differently from the next.
_LEEWAY = 0.015


class UnagreedFallError(ExecutionError):
    def __init__(self, fall: Fall) -> None:
        super().__init__(str(fall))
        self.fall = fall


class Falls:
    """Those of one task. Unless they `need_leave`, as in a simulator, they are only told of."""

    def __init__(self, need_leave: bool) -> None:
        self._need_leave = need_leave
        self.made: dict[str, Fall] = {}
        """The latest of each thing."""
        self._agreed: dict[tuple[str, str], Fall] = {}
        """By the thing and the container."""
        self._unforeseen: list[Fall] = []

    def not_agreed(self, foreseen: Iterable[Fall]) -> list[Fall]:
        """Those to ask about: of a plan's, and of any that a step has stopped short of."""
        falls = {(fall.thing, fall.container): fall for fall in (*foreseen, *self._unforeseen)}
        new = [fall for key, fall in falls.items() if key not in self._agreed or self._is_too_far(fall)]
        return new if self._need_leave else []

    def agree_to(self, falls: Iterable[Fall]) -> None:
        self._agreed |= {(fall.thing, fall.container): fall for fall in falls}
        self._unforeseen.clear()

    def require_agreed(self, fall: Fall) -> None:
        if self._need_leave and self._is_too_far(fall):
            self._unforeseen.append(fall)
            raise UnagreedFallError(fall)
        self.made[fall.thing] = fall

    def _is_too_far(self, fall: Fall) -> bool:
        agreed = self._agreed.get((fall.thing, fall.container))
        return fall.height > (agreed.height if agreed else SHORT_FALL) + _LEEWAY


def caution_of(fall: Fall) -> str:
    return f"The gripper cannot go low enough, so {fall}."
