"""The samples' names and texts, prepared once so that a million can be searched or sorted at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from ...model.progress import Progress
from .name_order import Ranks, make_ranks, ranks_after
from .name_search import Block, NamesAndTexts, blocks_after, make_blocks

# Python code holds the GIL, so only this much is done in the window's process.
MAX_PREPARED_HERE = 3000
_MAX_CHANGES_FOLLOWED = 64


@dataclass(frozen=True, eq=False)
class NameIndex:
    """What is prepared from `source`. The ranks take longer than the blocks, and are None until they are ready."""

    source: NamesAndTexts
    blocks: Sequence[Block]
    ranks: Ranks | None = None

    @classmethod
    def of(cls, source: NamesAndTexts) -> "NameIndex":
        return cls(source, make_blocks(source), make_ranks(source))

    def following(self, source: NamesAndTexts) -> "NameIndex | None":
        """The index after edits, which change a few texts and the last few samples. None if too many have changed."""
        old = self.source
        if source is old:
            return self
        changed = list(islice(source.differences(old), _MAX_CHANGES_FOLLOWED + 1))
        if len(changed) > _MAX_CHANGES_FOLLOWED:
            return None
        changed = [index for index in changed if index < len(source)]
        renamed = [index for index in changed if index >= len(old) or old[index][0] != source[index][0]]
        ranks = None if self.ranks is None else ranks_after(self.ranks, source, renamed)
        return NameIndex(source, blocks_after(self.blocks, source, changed), ranks)


def prepare_names(source: NamesAndTexts, progress: Progress) -> Ranks:
    """In a child process: offers the blocks, and then returns the ranks."""
    progress.offer(make_blocks(source))
    return make_ranks(source)
