"""Every option of a job, described once for the command line, the window and job files."""

from typing import NamedTuple

from .language import N_
from .option import MAX_NUMBER, Option

MAX_JPEG_SIDE = 65500


class TargetFormat(NamedTuple):
    """A layout as the window offers it: the task whose labels it holds, and the code that reads it."""

    task: str
    title: str


# The titles of tasks, layouts and formats are here because the window must open without importing their code.
TASKS = {
    "classification": N_("Classification"),
    "detection": N_("Detection"),
    "ocr": N_("OCR"),
    "segmentation": N_("Segmentation"),
    "regression": N_("Regression"),
    "pairs": N_("Image pairs"),
    "unlabelled": N_("Unlabelled images"),
}
TARGET_FORMATS = {
    "classification": TargetFormat("classification", N_("Keras and tf.data")),
    "raw": TargetFormat("classification", N_("Tutorial code (img_raw, label)")),
    "detection": TargetFormat("detection", N_("Object Detection API")),
    "ocr": TargetFormat("ocr", N_("OCR (ASTER, attention_ocr)")),
    "segmentation": TargetFormat("segmentation", N_("Class masks (DeepLab, Model Garden)")),
    "regression": TargetFormat("regression", N_("Keras and tf.data, with values")),
    "pairs": TargetFormat("pairs", N_("Keras and tf.data, with target images")),
    "unlabelled": TargetFormat("unlabelled", N_("Keras and tf.data, images alone")),
}
FORMATS = {
    "table": N_("Table"),
    "list": N_("List"),
    "folders": N_("Class folders"),
    "filename": N_("File names"),
    "voc": "Pascal VOC",
    "coco": "COCO",
    "yolo": "YOLO",
    "labelme": "LabelMe",
    "cvat": "CVAT",
    "label-studio": "Label Studio",
    "createml": "CreateML",
    "icdar": "ICDAR 2015",
    "kitti": "KITTI",
    "dota": "DOTA",
    "visdrone": "VisDrone",
    "via": "VGG Image Annotator",
    "masks": N_("Mask images"),
    "pairs": N_("Target images"),
    "none": N_("No labels"),
}
# What a column of a table can hold.
ROLES = {
    "ignore": N_("Not used"),
    "image": N_("Image"),
    "class": N_("Class"),
    "text": N_("Text"),
    "value": N_("A number to predict"),
    "split": N_("Split"),
    "x1": N_("Left, or centre x"),
    "y1": N_("Top, or centre y"),
    "x2": N_("Right, or box width"),
    "y2": N_("Bottom, or box height"),
    "box": N_("Four box numbers"),
    "point": N_("A polygon's x or y"),
    "width": N_("Image width"),
    "height": N_("Image height"),
    "id": N_("Class id"),
    "onehot": N_("A class, marked 0 or 1"),
    "confidence": N_("Confidence (0 means absent)"),
    "difficult": N_("Difficult"),
    "crowd": N_("Crowd"),
}
FINDING_KINDS = {
    "near-duplicates": N_("Near-duplicates"),
    "quality": N_("Poor images"),
    "wrong-labels": N_("Wrong classes"),
}
TABLE_FORMATS = ("table", "list")  # Those that have columns.
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "space": " ", "pipe": "|"}

# An option's first line says what it is called and what it takes. Its titles and help are keys of the catalogue.
# fmt: off
READING = (
    Option(
        field="task", flag="--task", kind="choice",
        title="Task",
        help="What the model should learn. Recognised [[when left out||automatically, unless you choose]].",
        choices=TASKS,
    ),
    Option(
        field="format", flag="--format", kind="choice",
        title="Format",
        help="The kind of label file. Recognised [[when left out||automatically, unless you choose]].",
        choices=FORMATS,
    ),
    Option(
        field="add", flag="--add", kind="sources", metavar="IMAGES [LABELS]",
        title="Further sources",
        help="More images with their labels, in any format. Classes are merged by name.",
    ),
    Option(
        field="masks", flag="--masks", kind="switch",
        title="Write object masks",
        help="Detection: also write a mask for each box, from its polygons or run-length encoding.",
    ),
    Option(
        field="keypoints", flag="--keypoints", kind="switch",
        title="Write keypoints",
        help="Detection: also write each object's keypoints.",
    ),
    Option(
        field="encoding", flag="--encoding", kind="text", metavar="NAME",
        title="Encoding",
        help="The labels' text encoding, such as utf-8, gb18030 or big5. Set it if names look garbled.",
    ),
    Option(
        field="separator", flag="--separator", kind="choice",
        title="Separator",
        help="The character that separates a table's columns.",
        choices={
            "comma": N_("Comma"),
            "semicolon": N_("Semicolon"),
            "tab": N_("Tab"),
            "space": N_("Space"),
            "pipe": N_("Vertical bar"),
        },
    ),
    Option(
        field="header_line", flag="--header-line", kind="number",
        title="Header line",
        help="The line that names a table's columns; 0 if there is none.",
    ),
    Option(
        field="sheet", flag="--sheet", kind="text", metavar="NAME",
        title="Sheet",
        help="The workbook's sheet that holds the labels.",
    ),
    Option(
        field="columns", flag="--columns", kind="list", metavar="ROLE,...",
        title="Columns",
        help="Each column's role, in order.",
        choices=ROLES,
    ),
    Option(
        field="target_columns", flag="--target-column", kind="names", metavar="NAME",
        title="Columns to predict",
        help="Regression: a column that holds a number to predict. Several give a list of numbers, in their order.",
    ),
    Option(
        field="keep_columns", flag="--keep-column", kind="names", metavar="NAME",
        title="Keep columns",
        help="Carry a further column into the records, under meta/ and its name.",
    ),
    Option(
        field="group_column", flag="--group-column", kind="text", metavar="NAME",
        title="Group column",
        help="Rows with the same value in this column, such as a patient or a video, stay in one split.",
    ),
    Option(
        field="box_format", flag="--box-format", kind="choice",
        title="Box numbers",
        help="What the numbers of a box mean, in a table or on a YOLO line.",
        choices={
            "corners": N_("Left, top, right, bottom"),
            "xywh": N_("Left, top, width, height"),
            "center": N_("Centre x, centre y, width, height"),
            "polygon": N_("A polygon's points"),
        },
    ),
    Option(
        field="box_units", flag="--box-units", kind="choice",
        title="Box units",
        help="Whether box coordinates are pixels, or fractions from 0 to 1.",
        choices={"pixels": N_("Pixels"), "fractions": N_("Fractions of the image")},
    ),
    Option(
        field="stored_frame", flag="--stored-frame", kind="switch",
        title="Labels ignore EXIF rotation",
        help="The boxes, masks or keypoints were drawn on photos as they are stored, not turned upright.",
    ),
    Option(
        field="levels", flag="--levels", kind="range", metavar="LOW:HIGH",
        title="Levels",
        help="The values of 16-bit and float images that become 0 and 255, such as 0:4095. 8-bit images stay as they are.",
    ),
    Option(
        field="multi_label", flag="--multi-label", kind="switch",
        title="Several classes per image",
        help="An image may have several classes, in one cell or on several lines.",
    ),
    Option(
        field="label_pattern", flag="--label-pattern", kind="text", metavar="REGEX",
        title="Name pattern",
        help="A regular expression whose first group is the label, found in the file's name.",
    ),
    Option(
        field="label_map", flag="--label-map", kind="file", metavar="FILE",
        title="Label map",
        help="Class names and ids to use: a .pbtxt file, or a name per line. For masks in colours, each name with its colour.",
    ),
    Option(
        field="drop_classes", flag="--drop-class", kind="names", metavar="NAME",
        title="Leave out classes",
        help="Leave a class out on purpose.",
    ),
    Option(
        field="rename_classes", flag="--rename-class", kind="pairs", metavar="OLD=NEW",
        title="Rename classes",
        help="Rename a class. Two classes with one name are merged.",
    ),
    Option(
        field="class_ids", flag="--class-id", kind="ids", metavar="NAME=ID",
        title="Class ids",
        help="Give a class another id.",
    ),
    Option(
        field="leave_out", flag="--leave-out", kind="names", metavar="IMAGE",
        title="Leave out images",
        help="Leave an image out on purpose.",
    ),
    Option(
        field="relabel", flag="--relabel", kind="pairs", metavar="IMAGE=CLASS",
        title="Change classes",
        help="Give an image, or all its boxes, another class.",
    ),
    Option(
        field="drop_duplicates", flag="--drop-duplicates", kind="switch",
        title="Keep one of each duplicate",
        help="Of files with identical bytes, write only the first.",
    ),
    Option(
        field="start", flag="--start", kind="number",
        title="Skip the first",
        help="Skip this many samples, in the order of the labels.",
    ),
    Option(
        field="count", flag="--count", kind="number", limits=(1, MAX_NUMBER),
        title="Take at most",
        help="Take only this many samples.",
    ),
    Option(
        field="check", flag="--check", kind="choice",
        title="Image check",
        help="The full check decodes every image. The quick one looks only at headers and end markers.",
        choices={"full": N_("Full"), "quick": N_("Quick")},
    ),
    Option(
        field="strict", flag="--strict", kind="switch",
        title="Strict",
        help="Write nothing if anything would be skipped, dropped or repaired.",
    ),
)

WRITING = (
    Option(
        field="layout", flag="--layout", kind="choice",
        title="Layout",
        help="The keys that each record gets. The default is the layout named after the task.",
        choices={**TASKS, "raw": N_("Raw pixels")},
    ),
    Option(
        field="resize", flag="--resize", kind="size", metavar="WxH",
        title="Resize to",
        help="Resize every image to this size, such as 227x227. Boxes, masks and keypoints follow.",
    ),
    Option(
        field="fit", flag="--fit", kind="choice",
        title="Fit",
        help="How an image with other proportions gets that size.",
        choices={"stretch": N_("Stretch"), "pad": N_("Pad with black"), "crop": N_("Crop the middle")},
    ),
    Option(
        field="max_side", flag="--max-side", kind="number", limits=(1, MAX_JPEG_SIDE),
        title="Longest side",
        help="Shrink larger images to this many pixels, keeping their proportions.",
    ),
    Option(
        field="quality", flag="--quality", kind="number", limits=(1, 100),
        title="JPEG quality",
        help="The JPEG quality. It applies only to images that must be encoded again.",
    ),
    Option(
        field="shuffle", flag="--shuffle", kind="switch",
        title="Shuffle",
        help="Mix the samples, so that every batch holds many classes.",
    ),
    Option(
        field="seed", flag="--seed", kind="number",
        title="Seed",
        help="The same seed gives the same order and the same splits.",
    ),
    Option(
        field="split", flag="--split", kind="shares", metavar="NAME=SHARE,...",
        title="Split",
        help="Make new splits, such as [[train=80,val=20||train 80%, val 20%]]. Each class is divided in proportion.",
    ),
    Option(
        field="base", flag="--base", kind="records", metavar="RECORDS",
        title="Earlier records",
        help="An earlier output, whose images keep their splits and whose classes keep their ids.",
    ),
    Option(
        field="group_pattern", flag="--group-pattern", kind="text", metavar="REGEX",
        title="Keep together",
        help="A regular expression. Images whose paths give the same first group stay in one split.",
    ),
    Option(
        field="shards", flag="--shards", kind="number", limits=(1, 99999),
        title="Shards",
        help="The number of files per split. By default, each holds about 150 MB.",
    ),
    Option(
        field="compression", flag="--compression", kind="choice",
        title="Compression",
        help="Compression saves much space for raw pixels, but little for JPEG or PNG.",
        choices={"none": N_("None"), "gzip": "GZIP", "zlib": "ZLIB"},
    ),
    Option(
        field="index", flag="--index", kind="switch",
        title="Write index files",
        help="Also write the index files that NVIDIA DALI and the tfrecord package read.",
    ),
    Option(
        field="charset", flag="--charset", kind="file", metavar="FILE",
        title="Character set",
        help="OCR: a character per line, or id, tab, character. Other characters are reported.",
    ),
    Option(
        field="pad_text", flag="--pad-text", kind="number", limits=(1, 10000),
        title="Padded text length",
        help="OCR: add character ids padded to this length, as attention_ocr reads them.",
    ),
    Option(
        field="rename_keys", flag="--rename-key", kind="pairs", metavar="OLD=NEW",
        title="Rename keys",
        help="Store a feature under the key that your reading code uses, such as [[image/encoded=image||“image” for “image/encoded”]].",
    ),
)

FINDING = (
    Option(
        field="find", flag="--find", kind="list", metavar="KIND,...",
        title="Find bad data",
        help="Search the images for bad data. Wrong classes need a model of 88 MB, which is downloaded once.",
        choices=FINDING_KINDS,
    ),
    Option(
        field="drop_near_duplicates", flag="--drop-near-duplicates", kind="switch",
        title="Keep the best of near-duplicates",
        help="Of images that look the same, write only the largest. A group whose classes or texts disagree is kept whole.",
    ),
    Option(
        field="model", flag="--model", kind="file", metavar="FOLDER",
        title="Model folder",
        help="A folder with model.safetensors of facebook/dinov2-small, so that nothing is downloaded.",
    ),
)

RUNNING = (
    Option(
        field="workers", flag="--workers", kind="number", limits=(1, 1024),
        title="Workers",
        help="The number of worker processes. The default is one per core.",
    ),
    Option(
        field="scheduler", flag="--scheduler", kind="text", metavar="ADDRESS",
        title="Cluster",
        help="A Dask scheduler whose workers share your folders.",
    ),
    Option(
        field="resume", flag="--resume", kind="switch",
        title="Resume",
        help="Keep the finished shards of an interrupted run.",
    ),
    Option(
        field="overwrite", flag="--overwrite", kind="switch",
        title="Replace",
        help="Replace earlier output.",
    ),
    Option(
        field="backup", flag="--backup", kind="switch",
        title="Keep a backup",
        help="Replace earlier output, and keep it in a backup folder.",
    ),
)
# fmt: on

OPTIONS = {option.field: option for option in READING + WRITING + FINDING + RUNNING}
