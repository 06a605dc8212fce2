"""XML elements that record what a reader uses of them, as `Fields` do for JSON."""

from collections.abc import Iterator
from itertools import repeat
from pathlib import Path
from xml.etree.ElementTree import Element

from .context import ParseContext
from .fields import Ledger, has_information, is_bookkeeping
from .xml_documents import LINE_ATTRIBUTE, parse_xml

_USER_FIELD_TAGS = ("attribute", "attributes")


def read_xml(context: ParseContext, path: Path, bookkeeping: frozenset[str]) -> "XmlFields":
    """A file's root. `bookkeeping` has the tool's own tags and attributes. Raises StudioError if the XML is refused."""
    root = parse_xml(path, context.encoding(path))
    return XmlFields(root, context.ledger, bookkeeping)


class XmlFields:
    """An element whose fields are its attributes and its children. A field counts as used once a method has given it.

    The ledger accounts for the element from when it is made until the reader's next row. `element` is for looking, but
    loses its attributes as they are used. A field that the user defined, as <attribute name="colour"> or as
    <attributes><attribute><name>colour</name>, goes by that name. `line` counts from 1.
    """

    __slots__ = ("_bookkeeping", "_ledger", "_unused_attributes", "_used_children", "element", "line")

    def __init__(self, element: Element, ledger: Ledger, bookkeeping: frozenset[str]) -> None:
        self.element = element
        self._ledger = ledger
        self._bookkeeping = bookkeeping
        self._unused_attributes = element.attrib
        self._used_children: list[Element | None] = []
        self.line = int(self._unused_attributes.pop(LINE_ATTRIBUTE))
        ledger.items.append(self)

    def attribute(self, name: str) -> str:
        """Take an attribute's value, without the space around it. It is "" if there is none, or if it was taken before."""
        return self._unused_attributes.pop(name, "").strip()

    def attributes(self, *names: str) -> list[str]:
        """Take the values of these attributes. Raises KeyError if one is missing."""
        return list(map(self._unused_attributes.pop, names))

    def text(self, tag: str) -> str:
        """The text of the first child with this tag, without the space around it, or "" if there is none."""
        child = self.element.find(tag)
        self._used_children.append(child)
        return "" if child is None else (child.text or "").strip()

    def texts(self, *tags: str) -> list[str]:
        """The text of the first child with each of these tags. Raises KeyError if one is missing."""
        children = list(map(self.element.find, tags))
        self._used_children += children
        if None in children:
            raise KeyError(tags[children.index(None)])
        return [child.text or "" for child in children if child is not None]

    def child(self, tag: str) -> "XmlFields | None":
        """The first child with this tag. Each child can be asked for once."""
        child = self.element.find(tag)
        self._used_children.append(child)
        return None if child is None else XmlFields(child, self._ledger, self._bookkeeping)

    def children(self, tag: str) -> Iterator["XmlFields"]:
        """The children with this tag. They count as used at once, and each is accounted for when it is reached."""
        return self._use_children(self.element.findall(tag))

    def children_except(self, tag: str) -> Iterator["XmlFields"]:
        """Like `children`, for those with any other tag."""
        return self._use_children([child for child in self.element if child.tag != tag])

    def _use_children(self, children: list[Element]) -> Iterator["XmlFields"]:
        self._used_children += children
        return map(XmlFields, children, repeat(self._ledger), repeat(self._bookkeeping))

    def user_field(self, name: str) -> str:
        """The value of a field that the user defined, or "" if there is none."""
        for child in self.element:
            if child.tag in _USER_FIELD_TAGS:
                for field_name, value, field in _user_fields(child):
                    if field_name == name:
                        self._used_children.append(field)
                        return value
        return ""

    def take(self, name: str) -> list[object]:
        """The values of the attribute, the children and the user's fields with this name."""
        values: list[object] = [self.attribute(name)] if name in self._unused_attributes else []
        for child in self.element:
            if child.tag in _USER_FIELD_TAGS:
                fields = [(value, field) for field_name, value, field in _user_fields(child) if field_name == name]
            else:
                fields = [(" ".join(" ".join(child.itertext()).split()), child)] if child.tag == name else []
            values += [value for value, _ in fields]
            self._used_children += [field for _, field in fields]
        return values

    def ignore_all(self) -> None:
        """Say that the element as a whole is accounted for in another way."""
        self._unused_attributes.clear()
        self._used_children += self.element

    def unused_names(self) -> list[str]:
        names = []
        for name, value in self._unused_attributes.items():
            is_plain = value == "0" or name in self._bookkeeping  # Most are, and this is quick.
            if not is_plain and has_information(value) and not is_bookkeeping(name) and not _is_about_xml(name):
                names.append(name)
        if len(self.element):
            names += self._unused_child_names()
        return names

    def _unused_child_names(self) -> list[str]:
        used = set(self._used_children)
        names = []
        for child in self.element:
            if child in used or child.tag in self._bookkeeping:
                continue
            if child.tag in _USER_FIELD_TAGS:
                fields = _user_fields(child)
                names += [name for name, value, field in fields if field not in used and has_information(value)]
            elif _has_content(child) and not is_bookkeeping(child.tag):
                names.append(child.tag)
        return names


def _user_fields(element: Element) -> list[tuple[str, str, Element]]:
    """The name, the value and the element of each field in an <attribute>, or in <attributes>."""
    is_container = element.tag == "attributes" and len(element) > 0
    fields = []
    for field in element if is_container else [element]:
        name = field.get("name") or field.findtext("name") or field.tag
        value = field.findtext("value")
        if value is None:
            value = field.get("value") or "".join(field.itertext())
        fields.append((name.strip(), value.strip(), field))
    return fields


def _has_content(element: Element) -> bool:
    has_attributes = len(element.attrib) > 1  # One holds the line.
    return has_attributes or has_information(element.text) or any(map(_has_content, element))


def _is_about_xml(name: str) -> bool:
    """Whether an attribute declares a namespace or a schema."""
    return name.startswith(("xmlns", "xsi:", "xml:"))
