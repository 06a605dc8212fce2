"""What the records of one file hold. This module must not import Pillow: a conversion describes its output with it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from ..layouts.box_field import BoxField
from ..layouts.class_field import ClassField
from ..layouts.field import Attributes, ClassNames, FeatureSpec, Field, find_field
from ..layouts.image_fields import ImageField, ShapeField
from ..layouts.keypoint_field import KeypointField
from ..layouts.layout import describe_fields
from ..layouts.mask_fields import ClassMaskField, ObjectMaskField
from ..layouts.meta_field import META_PREFIX, MetaField
from ..layouts.object_field import ObjectField
from ..layouts.pair_field import TargetImageField
from ..layouts.target_code import IMAGES_ALONE, NO_TARGET, TargetCode
from ..model.geometry import Size
from ..model.label_details import NO_DETAILS, LabelDetails
from ..model.masks import StoredMask
from ..model.sample import Sample
from ..records.example import Features
from ..tasks.spec import TaskSpec

if TYPE_CHECKING:
    from ..images.raw import PixelType, RawShape


class SchemaOverrides(NamedTuple):
    """What the user says, over every guess. `keys` maps a role to a key, or to "" for none."""

    keys: Mapping[str, str] = {}
    class_names: Mapping[int, str] = {}
    raw_shape: "RawShape | None" = None
    label_map: Path | None = None  # The file that `class_names` come from.


@dataclass(frozen=True, kw_only=True)
class Schema:
    """The task, fields and class names of one file's records. Everything that reads records goes by this.

    `layout` names the nearest of our layouts, if any is near. `guessed_shapes` are for raw pixels whose record states no
    shape, the likeliest first, and `chosen_shape` is the user's. `pixel_type` is the usual one among raw pixels whose
    record states their size. `seen_keys` are all the keys of the first records. `written_details` are the manifest's.
    """

    task: TaskSpec
    layout: str | None
    fields: tuple[Field, ...]
    class_names: ClassNames = field(default_factory=dict)
    guessed_shapes: "tuple[RawShape, ...]" = ()
    chosen_shape: "RawShape | None" = None
    pixel_type: "PixelType | None" = None
    seen_keys: tuple[str, ...] = ()
    written_details: LabelDetails = NO_DETAILS

    @cached_property
    def image(self) -> ImageField:
        """Its key is empty if the records have no image."""
        return find_field(self.fields, ImageField) or ImageField()

    @cached_property
    def shape(self) -> ShapeField:
        """Its keys are empty if the records state no shape."""
        return find_field(self.fields, ShapeField) or ShapeField()

    @cached_property
    def classes(self) -> ClassField | None:
        return find_field(self.fields, ClassField)

    @cached_property
    def boxes(self) -> BoxField | None:
        return find_field(self.fields, BoxField)

    @cached_property
    def class_mask(self) -> ClassMaskField | None:
        return find_field(self.fields, ClassMaskField)

    @cached_property
    def object_masks(self) -> ObjectMaskField | None:
        return find_field(self.fields, ObjectMaskField)

    @cached_property
    def keypoints(self) -> KeypointField | None:
        return find_field(self.fields, KeypointField)

    @cached_property
    def target_image(self) -> TargetImageField | None:
        return find_field(self.fields, TargetImageField)

    @cached_property
    def details(self) -> LabelDetails:
        """What holds for all records: what their manifest says, and what their fields tell."""
        has_masks = bool(self.boxes and self.object_masks and self.object_masks.is_filled)
        skeleton = self.keypoints.skeleton if self.keypoints and self.keypoints.skeleton.names else None
        meta = self.written_details.meta
        if not meta and (columns := find_field(self.fields, MetaField)):
            meta = {
                key.removeprefix(META_PREFIX): dtype for key, dtype in zip(columns.keys, columns.dtypes, strict=True)
            }
        return replace(self.written_details, masks=has_masks, skeleton=skeleton, meta=meta)

    @cached_property
    def object_fields(self) -> list[ObjectField]:
        """The fields that add something to each box."""
        return [part for part in self.fields if isinstance(part, ObjectField)]

    @cached_property
    def _target_extensions(self) -> list[ObjectField]:
        return self.object_fields if isinstance(self.label, BoxField) else []

    @cached_property
    def label(self) -> Field | None:
        """The field with the task's labels. Records may hold others too, as ImageNet's hold boxes."""
        return find_field(self.fields, self.task.label_field) if self.task.label_field else None

    @cached_property
    def _sample_fields(self) -> list[Field]:
        """The fields that give a sample more than its size. Decoding runs for every record, and so skips the others."""
        return [part for part in self.fields if type(part).decode not in (Field.decode, ShapeField.decode)]

    def target_features(self) -> tuple[FeatureSpec, ...]:
        """The features that the training target is made from."""
        specs = describe_fields([self.label, *self._target_extensions]) if self.label else []
        return tuple(spec for spec in specs if spec.is_target)

    def target_code(self, records: Sequence[Features] = ()) -> TargetCode:
        """The code for the training target of a file that starts with these records."""
        if self.task.label_field is None:
            return IMAGES_ALONE
        target = self.label.target_code(self.class_names, records) if self.label else NO_TARGET
        for part in self._target_extensions:
            target = part.extend_target(target, records)
        return target

    @property
    def id_and_name_keys(self) -> tuple[str, str] | None:
        """The keys of the classes' ids and of their names, if the records hold both."""
        keys = self.keys_by_role()
        ids, names = ("box_label", "box_text") if self.boxes else ("label", "label_text")
        return (keys[ids], keys[names]) if ids in keys and names in keys else None

    def keys_by_role(self) -> dict[str, str]:
        """The key for each role that has one."""
        return {role: key for part in self.fields for role, key in part.keys_by_role().items() if key}

    def decode(self, features: Features, size: Size | None) -> Sample:
        """A record's sample. `size` is the image's real one; without it, the stated one is believed.

        The class mask of a segmentation is decoded for its classes, which takes far longer than all else.
        """
        size = size or self.shape.stated_size(features)
        attributes: Attributes = {"name": "", "size": size}
        for part in self._sample_fields:
            attributes |= part.decode(features, size, self.class_names)
        for object_field in self.object_fields:
            attributes["boxes"] = object_field.attach(attributes.get("boxes", ()), features, size)
        mask = attributes.get("mask")
        if isinstance(mask, StoredMask) and isinstance(self.label, ClassMaskField):
            attributes["classes"] = self.label.classes_in(mask, self.class_names)
        return Sample(**attributes)
