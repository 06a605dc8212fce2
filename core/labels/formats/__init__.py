"""The label formats. A file belongs to the first whose `sniff` takes it, so the strict ones come first."""

from . import (
    coco,
    createml,
    cvat,
    dota,
    folders,
    icdar,
    kitti,
    label_studio,
    labelme,
    lists,
    masks,
    table,
    via,
    visdrone,
    voc,
    yolo,
)

FORMATS = {
    label_format.name: label_format
    for label_format in (
        yolo.FORMAT,
        voc.FORMAT,
        cvat.FORMAT,
        via.FORMAT,
        labelme.FORMAT,
        coco.FORMAT,
        label_studio.FORMAT,
        createml.FORMAT,
        kitti.FORMAT,
        dota.FORMAT,
        visdrone.FORMAT,
        icdar.FORMAT,
        lists.FORMAT,
        table.FORMAT,
        folders.FOLDERS,
        folders.FILE_NAMES,
        folders.NO_LABELS,
        masks.MASKS,
        masks.PAIRS,
    )
}
