"""Lets the owner of a table say that it has changed, without knowing who cares."""

from collections.abc import Callable
from typing import Generic, ParamSpec

Details = ParamSpec("Details")


class Signal(Generic[Details]):
    """Calls its listeners at once, in the order in which they connected."""

    def __init__(self) -> None:
        self._listeners: list[Callable[Details, object]] = []

    def connect(self, listener: Callable[Details, object]) -> None:
        self._listeners.append(listener)

    def send(self, *details: Details.args, **named: Details.kwargs) -> None:
        for listener in self._listeners:
            listener(*details, **named)
