"""What is wrong with one record, as far as training is concerned."""

from collections.abc import Iterator

from ..images.probe import describe_bad_image, digest_of, probe_image
from ..layouts.keys import Keys
from ..layouts.parsing import in_pixels, stated_size, stored_corners, values_of
from ..model.image_info import BadImage, ImageInfo, ProbedImage
from ..model.language import Text, join_texts, tr_lazy
from ..model.sample import Sample, show_corners
from ..records.example import Features
from ..recordset.record import Record

Finding = tuple[str, Text]
_ROUNDING = 1e-4
_READ_BY_TENSORFLOW = ("jpeg", "png", "gif", "bmp", "webp")
_PER_BOX = [
    f"image/object/{name}" for name in ("difficult", "is_crowd", "area", "group_of", "weight", "truncated", "view")
]
_MAX_IMAGE_FINDINGS = 3  # A record may hold a whole film.


def _raw_findings(record: Record) -> Iterator[Finding]:
    data, shape = record.stored.data, record.view.expected_shape(record.features, record.stored)
    if shape and shape.size != len(data):
        message = tr_lazy(
            "It has {found:,} bytes of pixels; {shape} needs {needed:,}.",
            found=len(data),
            shape=shape,
            needed=shape.size,
        )
        if record.view.stripped_from(record.features, record.stored):
            message = join_texts(message, tr_lazy("Its trailing zeros were stripped, as NumPy's string arrays do."))
        yield "raw-length", message


def _why_undecodable(key: str, info: ProbedImage) -> Text | None:
    if isinstance(info, BadImage):
        return join_texts(key, describe_bad_image(info), separator=": ")
    if info.format not in _READ_BY_TENSORFLOW:
        return tr_lazy("{key}: TensorFlow has no decoder for {format}.", key=key, format=info.format.upper())
    return None


def image_findings(record: Record) -> tuple[tuple[int, int], list[Finding]]:
    """The image's size as TensorFlow decodes it, (0, 0) if it cannot, and what is wrong with the images."""
    view, features, stored = record.view, record.features, record.stored
    if not view.keys.image or (stored.form == "absent" and not record.is_example):
        return (0, 0), []
    if stored.form == "absent":
        message = tr_lazy("“{key}” is empty or missing, so the image is absent.", key=view.keys.image)
        return (0, 0), [("picture-absent", message)]
    if stored.form == "raw":
        return record.measure[1:], list(_raw_findings(record))
    size = (0, 0)
    findings: list[Finding] = []
    for key, number in record.image_places():
        is_main = key == view.keys.image and not number
        if (one := stored if is_main else view.stored(features, key, number)).form == "encoded":
            info = probe_image(one.data)
            if reason := _why_undecodable(key, info):
                findings.append(("picture-undecodable", reason))
            if is_main and isinstance(info, ImageInfo):  # TensorFlow does not turn it upright.
                size = info.stored_size
    if size[0] and (stated := stated_size(features, view.keys)) not in (size, (0, 0)):
        declared, real = "{}×{}".format(*stated), "{}×{}".format(*size)
        message = tr_lazy("The record says {declared}; its image is {real}.", declared=declared, real=real)
        findings.append(("size-differs", message))
    return size, findings[:_MAX_IMAGE_FINDINGS]


def _list_lengths(features: Features, keys: Keys) -> dict[str, float]:
    """How many boxes each of the parallel lists speaks of."""

    def length(key: str) -> int:
        return len(features[key].values) if key in features else 0

    lengths: dict[str, float] = {keys.bbox: length(keys.bbox) / 4}
    if keys.xmin:
        lengths = {key: length(key) for key in (keys.xmin, keys.ymin, keys.xmax, keys.ymax)}
    if keys.box_label in features and not length(keys.box_text):  # Either ids or names will do, but not neither.
        lengths[keys.box_label] = length(keys.box_label)
    return lengths | {key: length(key) for key in (keys.box_label, keys.box_text, *_PER_BOX) if length(key)}


def box_findings(record: Record) -> Iterator[Finding]:
    keys, features = record.view.keys, record.features
    if not keys.has_boxes:
        return
    corners, lengths = stored_corners(features, keys), _list_lengths(features, keys)
    if len(set(lengths.values())) > 1:
        yield (
            "lists-unequal",
            ", ".join(f"{key.removeprefix('image/object/')}: {count:g}" for key, count in lengths.items()),
        )
    if in_pixels(corners):
        largest = show_corners(max(corners, key=max))
        yield "box-in-pixels", tr_lazy("The box {box} is in pixels, not from 0 to 1.", box=largest)
    elif outside := [box for box in corners if not all(-_ROUNDING <= value <= 1 + _ROUNDING for value in box)]:
        yield "box-out-of-range", tr_lazy("The box {box} leaves the range from 0 to 1.", box=show_corners(outside[0]))
    if backward := [box for box in corners if box[0] >= box[2] or box[1] >= box[3]]:
        yield "box-reversed", tr_lazy("The box {box} ends where it starts, or before.", box=show_corners(backward[0]))
    # TFDS and ImageNet count from 0 on purpose; only the Object Detection API reserves it.
    if keys.box_label.endswith("object/class/label") and 0 in values_of(features, keys.box_label, "int64"):
        yield "class-id-zero", tr_lazy("A box has the class id 0.")


def check_record(record: Record) -> tuple[Sample, bytes, list[Finding]]:
    """A record's sample, the digest of its image if it has exactly one, and all that is wrong with it."""
    size, findings = image_findings(record)
    findings += box_findings(record)
    if not record.is_example:
        message = tr_lazy("Its {count:byte is|bytes are} no tf.train.Example.", count=len(record.payload))
        findings.append(("record-not-example", message))
    # Episodes that begin with the same frame are no copies.
    has_one_image = record.stored.data and len(record.image_places()) == 1
    digest = digest_of(record.stored.data) if has_one_image else b""
    return record.view.sample(record.features, size), digest, findings
