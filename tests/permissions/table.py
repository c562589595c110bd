"""The one table of every URL, method and role. Each module in `areas` holds a part of it.

A part has `ROUTES`, and `prepare(study)`, which makes what they need and returns the values of their
placeholders. Whatever only researchers may see there (another coder's note, a reason for a gold label)
should contain SECRET.
"""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

SECRET = "for-researchers-only"

OWNERS = frozenset({"owner"})
RESEARCHERS = OWNERS | {"researcher"}
CODERS = RESEARCHERS | {"coder"}
MODELLERS = RESEARCHERS | {"modeller"}
MEMBERS = CODERS | MODELLERS
SIGNED_IN = MEMBERS | {"outsider"}
ANYONE = SIGNED_IN | {"anonymous"}

API = "/api/v1/projects/{project}/"
PAGE = "/projects/{project}/"


@dataclass(frozen=True)
class Route:
    method: str
    url: str
    allowed: frozenset
    # A valid JSON body, or a function of the placeholders' values that returns one.
    body: object = None
    multipart: bool = False
    # Roles for whom the route is open but this object does not exist, such as another's assignment.
    hidden_from: frozenset = frozenset()
    # Whether it gives away answers, so that a researcher who is coding blind must be refused.
    shows_answers: bool = False


AREAS = {
    path.stem: import_module(f"tests.permissions.areas.{path.stem}")
    for path in sorted(Path(__file__).with_name("areas").glob("*.py"))
}
