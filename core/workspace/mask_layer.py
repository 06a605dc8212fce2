"""The window paints masks as the reports do."""

from ..inspection.mask_layer import COLOUR_TABLE, paint_masks

__all__ = ["COLOUR_TABLE", "paint_masks"]
