"""What a record layout is."""

from collections.abc import Iterable

from msgspec import Struct

from ..model.errors import UsageError, unknown_key
from ..model.language import tr_lazy
from .field import FeatureSpec, Field, FieldOptions
from .meta_field import MetaField


def describe_fields(fields: Iterable[Field]) -> list[FeatureSpec]:
    return [spec for field in fields for spec in field.describe()]


class Layout(Struct, frozen=True, kw_only=True):
    """The fields that each record gets. Kept columns go with every layout."""

    name: str
    fields: tuple[Field, ...]

    def fields_for(self, options: FieldOptions) -> tuple[Field, ...]:
        """The fields as a conversion with these options writes them.

        Raises UsageError if a renamed key is not in the records, or if two features would get one key.
        """
        configured = [field.configured(options) for field in self.fields]
        fields = [field for field in configured if field]
        if options.details.meta:
            fields.append(MetaField.of(options.details.meta))
        keys = {spec.key for spec in describe_fields(fields)}
        for key in options.rename_keys:
            if key not in keys:
                raise unknown_key(key, keys)
        if len({options.rename_keys.get(key, key) for key in keys}) < len(keys):
            raise UsageError(tr_lazy("Two features would get the same key."))
        return tuple(field.renamed(options.rename_keys) for field in fields)
