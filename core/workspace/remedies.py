"""What both tabs mean by a remedy: something that the app can do about a problem, offered as a button."""

from collections.abc import Callable

from ..model.language import Message
from ..model.problem import Problem

# What each button does, by its title. The likeliest comes first.
Actions = dict[str, Callable[[], object]]
# Takes a code, and one of its problems or None for all of them.
Remedies = Callable[[str, Problem | None], Actions]

_MAX_NAME_CHARACTERS = 16


def mentions(problem: Problem, arguments: str) -> bool:
    """Whether a message tells the command line's users to give these arguments. The user's own words do not count."""
    parts = problem.unworded.parts() if isinstance(problem.unworded, Message) else ()
    return any(arguments in part.template for part in parts)


def short_name(name: str) -> str:
    """A name of the user's, cut to fit into a button's title."""
    name = " ".join(name.splitlines())
    return name if len(name) <= _MAX_NAME_CHARACTERS else f"{name[: _MAX_NAME_CHARACTERS - 1]}…"
