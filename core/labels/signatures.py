"""Recognising files that are not read, so that they get their true cause and are not mistaken for a table or a list."""

import os
import re
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ..model import disk
from ..model.language import N_, Text, join_texts, tr_lazy
from .formats.workbooks import CONTAINER_SIGNATURES, is_workbook
from .text import peek_text
from .xml_documents import root_tag

DATA_SUFFIXES = (".mat", ".npy", ".npz", ".pkl", ".pickle", ".h5", ".hdf5", ".parquet", ".feather", ".arrow")
_DOCUMENT_SUFFIXES = (".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".7z", ".rar", ".doc", ".docx", ".rtf", ".pdf")
BINARY_SUFFIXES = (*DATA_SUFFIXES, *_DOCUMENT_SUFFIXES)

_SIGNATURE_BYTES = 300  # A tar file's signature is at 257.
_TAIL_BYTES = 1 << 16
_LINES_TO_TEST = 20
_JSON_KEY = re.compile(r'"([^"\\]{1,20})"\s*:')
# A file with one of these is in a format that is read, whatever else was kept in it.
_KEYS_OF_READ_FORMATS = {"shapes", "imageData", "result", "coordinates", "region_attributes"}
_CUB_LISTS = ("images", "image_class_labels", "bounding_boxes", "train_test_split", "classes", "sizes")

_NUMBER = r"-?\d+(\.\d+)?"
_IMAGE = r"[^\n]+\.(jpe?g|png)"
_COUNT_LINE = r"[ \t]*\d+\s*\n"
_MOT_START = rf"[1-9]\d*, ?-?\d+(, ?{_NUMBER}){{2}}(, ?[1-9]\d*(\.\d+)?){{2}}"  # Frame, track, corner and size.
_MOT_LINE = re.compile(rf"{_MOT_START}, ?([01], ?-?\d+, ?(-1|[01](\.\d+)?)|{_NUMBER}(, ?-1){{3}})")
_LINE_OF_MOT_FILE = re.compile(rf"{_MOT_START}(, ?{_NUMBER})((, ?{_NUMBER}){{2,3}})?")
_ID_AND_IMAGE = re.compile(rf"(\S+) {_IMAGE}", re.IGNORECASE)


class FileSample:
    """As much of a file as it takes to recognise it. `head` is its start as text."""

    def __init__(self, path: Path, head: str) -> None:
        self.path = path
        self.head = head
        self.suffix = path.suffix.lower()
        self.first_character = head.lstrip()[:1]

    @cached_property
    def first_bytes(self) -> bytes:
        with disk.open_file(self.path) as file:
            return file.read(_SIGNATURE_BYTES)

    @cached_property
    def both_ends(self) -> str:
        """The start and the end. A large COCO file shows its annotations only at one of them."""
        with disk.open_file(self.path) as file:
            size_bytes = file.seek(0, os.SEEK_END)
            if size_bytes <= _TAIL_BYTES:
                return self.head
            file.seek(size_bytes - _TAIL_BYTES)
            return self.head + "\n" + file.read().decode(errors="ignore")

    @cached_property
    def json_keys(self) -> set[str]:
        """The keys at any depth, as far as both ends show them. Empty if it is no JSON, or JSON that is read."""
        keys = set(_JSON_KEY.findall(self.both_ends)) if self.first_character in ("{", "[") else set()
        return set() if keys & _KEYS_OF_READ_FORMATS else keys

    @cached_property
    def first_lines(self) -> list[str]:
        lines = self.head.split("\n", _LINES_TO_TEST)[:_LINES_TO_TEST]
        return [line.strip() for line in lines if line.strip()]


_Test = Callable[[FileSample], object]


class Signature(NamedTuple):
    """A kind of file that is not read: what it is, what to do instead, and how to tell it."""

    kind: str
    remedy: str
    test: _Test

    def explain(self) -> Text:
        cause = tr_lazy("This seems to be {kind}, which is not read.", kind=tr_lazy(self.kind))
        return join_texts(cause, tr_lazy(self.remedy))


def _bytes(pattern: bytes) -> _Test:
    regex = re.compile(pattern, re.DOTALL)
    return lambda file: regex.match(file.first_bytes)


def _text(pattern: str) -> _Test:
    regex = re.compile(pattern, re.IGNORECASE)
    return lambda file: regex.match(file.head)


def _keys(*alternatives: str, without: str = "") -> _Test:
    """A test for JSON with all the keys of one alternative, and none of `without`. Keys are separated by commas."""
    key_sets = [set(keys.split(",")) for keys in alternatives]
    excluded = set(without.split(","))
    return lambda file: (
        file.json_keys and not excluded & file.json_keys and any(map(file.json_keys.issuperset, key_sets))
    )


def _is_container(file: FileSample, *suffixes: str) -> bool:
    """Whether a file is a ZIP archive or an old Office file, with one of these suffixes if any are given."""
    has_signature = file.first_bytes.startswith(CONTAINER_SIGNATURES)
    return has_signature and (file.suffix in suffixes if suffixes else not is_workbook(file.path))


def _is_pickle(file: FileSample) -> bool:
    has_protocol = re.match(rb"\x80[\x02-\x05]", file.first_bytes)
    return bool(has_protocol) or file.suffix in (".pkl", ".pickle") or _is_container(file, ".pt", ".pth")


def _is_mot(file: FileSample) -> bool:
    if file.suffix != ".txt" or not file.first_character.isdigit():
        return False
    lines = file.first_lines
    if file.path.stem in ("gt", "det"):
        return all(map(_LINE_OF_MOT_FILE.fullmatch, lines))
    return len(lines) > 1 and all(map(_MOT_LINE.fullmatch, lines))  # One line may be ICDAR's, whose text is 1.


def _is_cub(file: FileSample) -> bool:
    """Whether a file is one of several lists that an images.txt links by giving each image an id."""
    if file.suffix != ".txt" or file.path.stem not in _CUB_LISTS:
        return False
    counts_up = all(line.startswith(f"{number} ") for number, line in enumerate(file.first_lines, 1))
    if file.path.stem in ("images", "bounding_boxes") and counts_up and len(file.first_lines) > 1:
        return True
    index = file.path.with_name("images.txt")
    if not disk.is_file(index):
        return False
    lines = FileSample(index, peek_text(index, None)).first_lines
    ids = [match[1] for match in map(_ID_AND_IMAGE.fullmatch, lines) if match]
    if len(set(ids)) < max(1, len(lines)):
        return False
    linked_lists = (file.path.with_name(name) for name in ("image_class_labels.txt", "bounding_boxes.txt"))
    return any(map(disk.is_file, linked_lists))


def _is_other_xml(file: FileSample) -> bool:
    claims_to_be_xml = file.suffix == ".xml" or file.head.lstrip().startswith("<?xml")
    return claims_to_be_xml and root_tag(file.head) is not None


_AS_BOXES = N_("Convert it to COCO, to Pascal VOC, or to a CSV table with a row for each box.")
_AS_TABLE = N_("Save the labels as a CSV table with a column for the image's name.")
_UNPACK = N_("Unpack it, and choose the label file or folder inside.")
_AS_FOLDER = N_("For masks or target images, choose their folder as the labels.")
_AS_POINTS = N_("Convert it to COCO keypoints, or to a CSV table with a column for each number.")

# fmt: off
_BINARY_FILES = (
    Signature(N_("a MATLAB file"), _AS_TABLE, _bytes(rb"MATLAB \d\.\d MAT-file")),
    Signature(N_("a NumPy file"), _AS_TABLE, lambda file: file.first_bytes[:6] == b"\x93NUMPY" or _is_container(file, ".npz")),
    Signature(N_("a Python pickle"), _AS_TABLE, _is_pickle),
    Signature(N_("an HDF5 file"), _AS_TABLE, _bytes(rb"\x89HDF")),
    Signature(N_("a Parquet or Arrow file"), _AS_TABLE, _bytes(rb"PAR1[\0-\x08\x15\x19]|ARROW1\0")),
    Signature(N_("an SQLite database"), _AS_TABLE, _bytes(rb"SQLite format 3\0")),
    Signature(N_("a PDF document"), _AS_TABLE, _bytes(rb"%PDF-")),
    Signature(N_("a Word document"), _AS_TABLE, lambda file: file.head[:5] == "{\\rtf" or _is_container(file, ".doc", ".docx")),
    Signature(N_("an archive"), N_("If it holds the labels, choose it as the labels."), lambda file: _is_container(file, ".zip")),
    Signature(N_("an archive"), _UNPACK, _is_container),
    Signature(N_("an archive"), _UNPACK, _bytes(rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|.{257}ustar(\0|  \0)")),
    Signature(N_("an image"), _AS_FOLDER, _bytes(rb"\xff\xd8\xff|\x89PNG")),
    Signature(N_("a web page"), N_("Download the label file itself."), _text(r"\s*<(!doctype html|html[\s>])")),
)
_LABEL_FILES = (
    Signature(N_("CelebA's list of attributes"), N_("Save it as a CSV table, with a title for the images' column and 0 for -1."),
        _text(rf"{_COUNT_LINE}[ \t]*\w+([ \t]+\w+)+\s*\n\S+\.(jpe?g|png)([ \t]+-?1){{2,}}[ \t\r]*(\n|\Z)")),
    Signature(N_("CelebA's list of boxes"), _AS_BOXES, _text(rf"{_COUNT_LINE}image_id\s+x_1\s+y_1\s+width\s+height\s*\n")),
    Signature(N_("CelebA's list of landmarks"), _AS_POINTS, _text(rf"{_COUNT_LINE}(image_id\s+)?lefteye_x\s")),
    Signature(N_("FDDB's list of ellipses"), _AS_BOXES, _text(rf"[^\s,]+\r?\n{_COUNT_LINE}(-?\d+\.\d+ +){{5}}1[ \r]*(\n|\Z)")),
    Signature(N_("WIDER FACE's list of boxes"), _AS_BOXES,
        _text(rf"{_IMAGE}\s*\n{_COUNT_LINE}({_NUMBER}[ ,]+){{3}}\d|# {_IMAGE}\s*\n\d+( \d+){{3}}(( {_NUMBER}){{15,}})? *\r?\n")),
    Signature(N_("one of CUB's lists that ids link"),
        N_("Take the folders as the classes[[ (--format folders)]], or join the lists into one CSV table."), _is_cub),
    Signature(N_("a MOT file of tracks"), _AS_BOXES, _is_mot),
    Signature(N_("MPII's list of poses"), _AS_POINTS,
        _keys("joints,joints_vis", "joint_self", "joint_pos", "annolist", without="category_id,label,class")),
    Signature(N_("a Labelbox export"), _AS_BOXES,
        _keys("Labeled Data", "DataRow ID", "data_row,projects", "data_row,external_id", "data_row,row_data", without="category_id")),
    Signature(N_("a Labelbox export"), _AS_BOXES, _text(r'"?ID"?,"?DataRow ID"?,"?Labeled Data')),
    Signature(N_("a COCO panoptic file"), N_("Choose the dataset's instances file."), _keys("segments_info")),
    Signature(N_("a COCO captions file"), N_("Choose the dataset's instances file."),
        _keys("images,image_id,caption", "annotations,image_id,caption", "info,image_id,caption", without="bbox,category_id")),
    Signature(N_("a model's results in COCO's format"), N_("It names no image files. Choose the dataset's instances file."),
        _keys(*(f"image_id,category_id,score,{shape}" for shape in ("bbox", "segmentation", "keypoints")),
            without="images,annotations,categories,info,file_name")),
    Signature(N_("VoTT's JSON"), N_("Export from VoTT as CSV or Pascal VOC."),
        _keys("asset,regions", "frames,inputTags", "securityToken,sourceConnection")),
    Signature(N_("Supervisely's JSON"), _AS_BOXES, _keys("objects,classTitle", "objects,size,tags,description", without="category_id")),
    Signature(N_("BDD100K's JSON"), _AS_BOXES,
        _keys("category,box2d", "category,poly2d", "name,attributes,timeofday", without="category_id,file_name,label")),
    Signature(N_("a Cityscapes file of polygons"), _AS_BOXES, _keys("imgHeight,imgWidth,objects")),
    Signature(N_("ICDAR's XML"), _AS_BOXES, lambda file: file.first_character == "<" and root_tag(file.head) == "tagset"),
)
# fmt: on
OTHER_XML = Signature(N_("XML other than Pascal VOC or CVAT"), _AS_BOXES, _is_other_xml)


def binary_signature(file: FileSample) -> Signature | None:
    """The kind of a file that is no text, or is a document for people. It may or may not hold labels."""
    return next((signature for signature in _BINARY_FILES if signature.test(file)), None)


def label_signature(file: FileSample) -> Signature | None:
    """The kind of a label file in a format that is not read."""
    return next((signature for signature in _LABEL_FILES if signature.test(file)), None)
