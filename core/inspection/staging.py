"""Taking over the stage of an output for an export or a repair."""

from ..model.errors import StudioError
from ..model.language import tr_lazy
from ..output.stage import Stage


def clear_stage(stage: Stage) -> None:
    """Remove what an interrupted run has left. Raises StudioError if that is a conversion which can be resumed."""
    if stage.destination.has_finished_shards():
        message = tr_lazy(
            "A stopped conversion to this output has finished shards. Resume it[[ (--resume)]], or choose another name."
        )
        raise StudioError(message, "output-exists", stage.destination.output)
    stage.clear()
