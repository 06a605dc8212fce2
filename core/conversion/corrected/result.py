"""What saving corrected labels tells its caller."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...model.language import Text, tr
from ...model.option import spell_option
from ...model.options import OPTIONS
from ...model.problem_list import ProblemList
from ...model.unused import UnusedField, describe_unused, unused_json


@dataclass(frozen=True)
class SavedLabels:
    """Labels that were saved and read back. The dataset's samples are `samples` + `left_out` + `not_saved`.

    `unused` has the fields that they do not carry, and `problems` what happened to single samples and boxes. They read
    back as they were saved with the job fields in `options`, which are mostly just their `labels`. `lost_shapes`
    says in words that masks or keypoints are among what they do not carry.
    """

    path: Path
    format: str
    samples: int
    left_out: int
    not_saved: int
    unused: list[UnusedField]
    problems: ProblemList
    options: Mapping[str, Any]
    lost_shapes: Sequence[Text] = ()

    @property
    def needs_options(self) -> bool:
        """Whether naming their path is not enough to read them rightly."""
        return self.options != {"labels": self.path}

    def arguments(self) -> list[str]:
        """The `options` as the command line takes them."""
        words = ["--labels", str(self.options["labels"])]
        for name, value in self.options.items():
            if name == "labels":
                continue
            option = OPTIONS[name]
            if option.kind == "switch":
                words.append(option.flag)
            else:
                words += [word for text in spell_option(option, value) for word in (option.flag, text)]
        return words

    def settings(self) -> list[str]:
        """The `options` as the window calls them."""
        lines = [f"{tr('Labels')}: {self.options['labels']}"]
        for name, value in self.options.items():
            if name != "labels":
                option = OPTIONS[name]
                values = value if isinstance(value, tuple) else [value]
                titles = [tr(option.choices[one]) if option.choices else str(one) for one in values]
                lines.append(
                    tr(option.title) if option.kind == "switch" else f"{tr(option.title)}: {', '.join(titles)}"
                )
        return lines

    def remarks(self) -> list[str]:
        """A line for each cause of problems, with an example, and those for what is not carried."""
        groups = self.problems.groups().values()
        remarks = [f"{group[0].cause}: {len(group):,} ({group[0].describe()})" for group in groups]
        if self.unused:
            remarks.append(tr("Not in the saved labels: {fields}", fields=describe_unused(self.unused)))
        return [*remarks, *map(str, self.lost_shapes)]

    def to_json(self) -> dict[str, Any]:
        return {
            "path": str(self.path),
            "format": self.format,
            "samples": self.samples,
            "left_out": self.left_out,
            "not_saved": self.not_saved,
            "arguments": self.arguments(),
            "unused": unused_json(self.unused),
            "problems": [problem.to_json() for problem in self.problems],
        }
