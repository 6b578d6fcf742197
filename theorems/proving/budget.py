"""Work is counted, never timed, so that a verdict is the same on every machine."""

DEFAULT_BUDGET = 60_000


class Exhausted(Exception):
    """The budget is spent."""


class Stuck(Exception):
    """This way leads nowhere: a formula grew too large, or a sign that is needed is unknown."""


class Budget:
    """A unit is roughly the work of evaluating a small formula on an interval."""

    def __init__(self, units: float) -> None:
        self.left = units

    def spend(self, units: float) -> None:
        self.left -= units
        if self.left < 0:
            raise Exhausted
