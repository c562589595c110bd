"""Declaring tasks. Celery is not imported here, so the web process starts without it."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any, Literal, get_args

from django.apps import apps
from pydantic_core import to_jsonable_python

Lane = Literal["quick", "long"]
LANES: tuple[Lane, ...] = get_args(Lane)


@dataclass(frozen=True)
class Task[**P, R]:
    function: Callable[P, R]
    lane: Lane
    housekeeping: bool

    @property
    def kind(self) -> str:
        return self.function.__name__

    def given(self, *args: P.args, **kwargs: P.kwargs) -> Call:
        """The task with its arguments, ready for `enqueue`."""
        if args:
            raise TypeError(f"Pass the arguments of {self.kind} by name.")
        return Call(self, to_jsonable_python(kwargs))


@dataclass(frozen=True)
class Call:
    task: Task[..., Any]
    params: dict[str, Any]


_tasks: dict[str, Task[..., Any]] = {}


def task[**P, R](
    *, lane: Lane = "long", housekeeping: bool = False
) -> Callable[[Callable[P, R]], Task[P, R]]:
    """Make a function in an app's `tasks` package a Celery task, named after the function.

    Arguments and result are stored as JSON, and pydantic rebuilds the arguments from their annotations.
    A job can run twice, so the function must be idempotent. The "quick" lane never waits behind the
    "long" one. Housekeeping jobs are deleted some time after they finish.
    """

    def register(function: Callable[P, R]) -> Task[P, R]:
        declared = Task(function, lane, housekeeping)
        if _tasks.setdefault(declared.kind, declared).function.__module__ != function.__module__:
            raise ValueError(f"Two tasks are called {declared.kind}.")
        return declared

    return register


@cache
def all_tasks() -> dict[str, Task[..., Any]]:
    """The tasks by kind, from every module of every installed app's `tasks` package."""
    for app in apps.get_app_configs():
        if spec := find_spec(f"{app.name}.tasks"):
            import_module(spec.name)
            for module in pkgutil.iter_modules(spec.submodule_search_locations or []):
                import_module(f"{spec.name}.{module.name}")
    return _tasks
