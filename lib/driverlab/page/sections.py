"""For a page about a user's own data: parts that may not apply to it, and names that must stay text."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from driverlab.errors import InputError

if TYPE_CHECKING:
    from driverlab.page.page import Page


def literal(text: object) -> str:
    """Text that Markdown, HTML and formulas all leave as it is, on one line."""
    return re.sub(r"[^\w ,.;?%'\"-]|_|(?<=www)\.", lambda mark: f"&#{ord(mark[0])};", str(text))


def say_notes(page: "Page", notes: Iterable[str]) -> None:
    if lines := [f"- {literal(note)}" for note in notes]:
        page.say("\n".join(lines))


def require(condition: object, reason: str) -> None:
    if not condition:
        raise InputError(reason)


@contextmanager
def unless_invalid(page: "Page") -> Iterator[None]:
    """Skip the rest of a part that is not valid for the data, and say why."""
    try:
        yield
    except InputError as error:
        page.say(f"> **Skipped.** {literal(error)}")
