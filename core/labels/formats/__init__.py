"""The label formats. A file belongs to the first whose `sniff` takes it, so the strict ones come first."""

from . import coco, createml, cvat, folders, icdar, label_studio, labelme, lists, table, voc, yolo

FORMATS = {
    label_format.name: label_format
    for label_format in (
        yolo.FORMAT,
        voc.FORMAT,
        cvat.FORMAT,
        labelme.FORMAT,
        coco.FORMAT,
        label_studio.FORMAT,
        createml.FORMAT,
        icdar.FORMAT,
        lists.FORMAT,
        table.FORMAT,
        folders.FOLDERS,
        folders.FILE_NAMES,
    )
}
