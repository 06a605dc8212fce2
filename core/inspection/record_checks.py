"""What is wrong with one record, as far as training is concerned."""

from collections.abc import Iterator

from ..images.judge import describe_fault, judge
from ..images.raw import continues_as
from ..layouts.parsing import in_pixels, stated_size, stored_corners
from ..model.language import tr
from ..model.sample import show_corners
from ..recordset.record import Record

Finding = tuple[str, str]
_ROUNDING = 1e-4
_READ_BY_TENSORFLOW = ("jpeg", "png", "gif", "bmp", "webp")
_PER_BOX = ("difficult", "is_crowd", "area", "group_of", "weight", "truncated", "view")


def picture_findings(record: Record) -> tuple[tuple[int, int], list[Finding]]:
    """The picture's size as TensorFlow decodes it, (0, 0) if it cannot, and what is wrong with the pictures."""
    view, features, stored = record.view, record.features, record.stored
    if not view.keys.image:
        return (0, 0), []
    if stored.form == "absent":
        return (0, 0), [
            ("picture-absent", tr("“{key}” is empty or missing, so the picture is absent.", key=view.keys.image))
        ]
    if stored.form == "raw":
        shape, findings = view.expected_shape(features, stored), []
        if shape and shape.size != len(stored.data):
            message = tr(
                "It has {found:,} bytes of pixels; {shape} needs {needed:,}.",
                found=len(stored.data),
                shape=shape,
                needed=shape.size,
            )
            cause = (
                tr("Its trailing zeros were stripped, as NumPy's string arrays do.")
                if continues_as(stored.data, shape)
                else ""
            )
            findings.append(("raw-length", f"{message} {cause}".strip()))
        return record.measure[1:], findings
    size, findings = (0, 0), []
    for key, number in record.picture_places():
        first = (key, number) == (view.keys.image, 0)
        if (one := stored if first else view.stored(features, key, number)).form != "encoded":
            continue
        if (verdict := judge(one.data)).fault:
            findings.append(("picture-undecodable", f"{key}: {describe_fault(verdict)}"))
        elif verdict.format not in _READ_BY_TENSORFLOW:
            findings.append(
                (
                    "picture-undecodable",
                    tr("{key}: TensorFlow has no decoder for {format}.", key=key, format=verdict.format.upper()),
                )
            )
        if first:
            size = (verdict.height, verdict.width) if verdict.orientation > 4 else (verdict.width, verdict.height)
    if size[0] and (stated := stated_size(features, view.keys))[0] and stated != size:
        findings.append(
            (
                "size-differs",
                tr(
                    "The record says {declared}; its picture is {real}.",
                    declared="{}×{}".format(*stated),
                    real="{}×{}".format(*size),
                ),
            )
        )
    return size, findings[:3]


def box_findings(record: Record) -> Iterator[Finding]:
    keys, features = record.view.keys, record.features
    if not (keys.xmin or keys.bbox):
        return
    corners = stored_corners(features, keys)
    if keys.xmin:
        optional = (keys.box_label, keys.box_text, *(f"image/object/{name}" for name in _PER_BOX))
        lengths = {
            key: len(features[key].values) if key in features else 0
            for key in (keys.xmin, keys.ymin, keys.xmax, keys.ymax)
        }
        lengths |= {key: len(features[key].values) for key in optional if key in features and features[key].values}
        if len(set(lengths.values())) > 1:
            yield "lists-unequal", ", ".join(f"{key.rpartition('/')[2]}: {count}" for key, count in lengths.items())
    if in_pixels(corners):
        yield (
            "box-in-pixels",
            tr("The box {box} is in pixels, not from 0 to 1.", box=show_corners(max(corners, key=max))),
        )
    elif outside := [box for box in corners if not all(-_ROUNDING <= value <= 1 + _ROUNDING for value in box)]:
        yield "box-out-of-range", tr("The box {box} leaves the range from 0 to 1.", box=show_corners(outside[0]))
    if backward := [box for box in corners if box[0] >= box[2] or box[1] >= box[3]]:
        yield "box-reversed", tr("The box {box} ends where it starts, or before.", box=show_corners(backward[0]))
    # TFDS and ImageNet count from 0 on purpose; only the Object Detection API reserves it.
    if (
        keys.box_label.endswith("object/class/label")
        and keys.box_label in features
        and 0 in features[keys.box_label].values
    ):
        yield "class-id-zero", tr("A box has the class id 0.")
