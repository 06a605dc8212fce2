"""Remedies that set an option of the job, or lead to its control."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from ...model.language import flags_in, tr
from ...model.options import OPTIONS, READING, WRITING
from ...model.problem import Problem
from ..remedies import Actions
from .workspace import ConvertWorkspace


def option_change(workspace: ConvertWorkspace, title: str, **options: Any) -> Actions:
    """Set options, unless they have these values already. `title` is marked with `N_`."""
    if all(getattr(workspace.choices.values, field) == value for field, value in options.items()):
        return {}
    return {tr(title): partial(workspace.choices.edit, title, **options)}


def settings(ask_setting: Callable[[str], object], *fields: str) -> Actions:
    return {f"{tr(OPTIONS[field].title)}…": partial(ask_setting, field) for field in fields}


def named_options(workspace: ConvertWorkspace, ask_setting: Callable[[str], object], problem: Problem) -> Actions:
    """The options that a message refers to. A switch is turned on, and any other is opened."""
    flags = flags_in(problem.unworded)
    actions: Actions = {}
    for option in (*READING, *WRITING):
        if option.flag in flags and option.kind == "switch":
            actions |= option_change(workspace, option.title, **{option.field: True})
        elif option.flag in flags:
            actions |= settings(ask_setting, option.field)
    return actions
