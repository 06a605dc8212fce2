"""Poor images, as problems of their samples."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from ..model.findings import Flaws
from ..model.language import N_, tr_lazy
from ..model.problem import Problem
from ..model.problem_list import CODES, ProblemList, Section
from .across_samples import MakeProblem

_MESSAGES = {
    "image-blurry": N_("It has no sharp edges: the strongest have {value}% of its contrast."),
    "image-dark": N_("It is very dark: its brightness is {value} of 255."),
    "image-bright": N_("It is very bright: its brightness is {value} of 255."),
    "image-blank": N_("It is nearly all one colour."),
    "image-tiny": N_("It is very small: its longer side is {value} px."),
}


def add_flaws(problems: ProblemList, flaws: Flaws, indices: NDArray[np.int32], make_problem: MakeProblem) -> None:
    """`indices` has the sample of each flaw's image, or -1 if the flaw is not to be listed."""
    rows = np.flatnonzero(indices >= 0)
    problems.add_section(
        Section(flaws.codes[rows], indices[rows], partial(_problem, flaws, indices, rows, make_problem))
    )


def _problem(
    flaws: Flaws, indices: NDArray[np.int32], rows: NDArray[np.intp], make_problem: MakeProblem, number: int
) -> Problem:
    row = rows.item(number)
    code = CODES[flaws.codes.item(row)]
    message = tr_lazy(_MESSAGES[code], value=f"{flaws.values.item(row):.3g}")
    return make_problem(indices.item(row), code, message)
