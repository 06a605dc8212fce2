"""How a sample becomes features, and how features become a sample."""

from . import classification, detection, ocr, raw

LAYOUTS = {layout.name: layout for layout in (classification.LAYOUT, raw.LAYOUT, detection.LAYOUT, ocr.LAYOUT)}
