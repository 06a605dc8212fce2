"""Every problem code: what is done about it, its cause in a few words, and its remedy. Codes never change."""

from typing import Literal, NamedTuple

from .language import N_

Action = Literal["skipped", "dropped", "repaired", "noted"]
ACTIONS = {
    "skipped": N_("Skipped"),
    "dropped": N_("Dropped"),
    "repaired": N_("Repaired"),
    "noted": N_("Noted"),
}


class Cause(NamedTuple):
    action: Action
    title: str
    remedy: str


# fmt: off
CAUSES = {
    # Finding and checking images
    "image-missing": Cause("skipped", "Image not found",
        "Check the image folder, and that the right column holds the file names."),
    "image-outside": Cause("skipped", "Image outside the chosen folder",
        "Choose the folder that the message names as the image folder."),
    "image-ambiguous": Cause("skipped", "Several images fit the name",
        "Write the folder and extension in the labels, or choose a narrower image folder."),
    "image-unreadable": Cause("skipped", "Image cannot be opened",
        "Check the file's name and permissions, and that its disk is connected."),
    "image-empty": Cause("skipped", "Empty image file", "Copy or download the file again."),
    "image-not-picture": Cause("skipped", "Not an image", "Replace the file with the real image."),
    "image-cut": Cause("skipped", "Image cut short", "Copy or download the file again."),
    "image-damaged": Cause("skipped", "Damaged image",
        "Replace the file. If it looks right to you, save it again from an image editor."),
    "image-too-large": Cause("skipped", "Image too large", "Scale the image down, or cut it into tiles."),
    "image-crashed": Cause("skipped", "Image crashed the decoder", "Replace the file, or save it again from an editor."),
    "image-converted": Cause("repaired", "Image converted for TensorFlow", "Nothing to do; your file is unchanged."),
    "image-turned": Cause("repaired", "Image turned upright",
        "If the boxes look turned, choose “Boxes ignore EXIF rotation” (--stored-frame)."),
    "image-unlabelled": Cause("noted", "Image without a label", "Label it, if it should be in the records."),
    "file-ignored": Cause("noted", "Not an image file", "If it is an image, save it as JPEG or PNG."),
    "image-duplicate": Cause("noted", "Identical images", "“Keep one of each duplicate” (--drop-duplicates) drops the copies."),
    "duplicate-conflict": Cause("noted", "Identical images with different labels",
        "The model is taught two answers for one image. Correct one, or leave it out."),
    "name-matched": Cause("noted", "Name matched loosely", "Nothing to do if the image is the right one."),
    "size-differs": Cause("noted", "Declared size differs",
        "Look at the boxes: if the image was resized after labelling, they are off."),
    # Labels
    "row-unreadable": Cause("skipped", "Unreadable label",
        "Correct the label file, or the separator and columns under “Import settings”."),
    "row-ignored": Cause("noted", "Not taken as a label", "If it holds labels, set the header under “Import settings”."),
    "row-repeated": Cause("noted", "Label given twice", "Remove the repeat from the label file."),
    "label-blank": Cause("skipped", "No class or text", "Fill in the label, or change where the label comes from."),
    "label-conflict": Cause("skipped", "One image with different labels",
        "Remove the wrong line, or choose “Several classes per image” (--multi-label)."),
    "class-unknown": Cause("skipped", "Class not in the label map",
        "Add it to the map, merge it into another (--rename-class), or leave it out (--drop-class)."),
    "class-odd": Cause("skipped", "Odd label among numbers",
        "Correct it, merge it into another (--rename-class), or leave it out (--drop-class)."),
    "class-similar": Cause("noted", "Class names that look alike",
        "If they are one class, give them one name on the Classes page (--rename-class)."),
    "class-vanished": Cause("noted", "Class with nothing written", "Fix its skipped images, or leave the class out."),
    "label-map-differs": Cause("noted", "A label map nearby gives other ids",
        "To keep its ids, choose it as the label map (--label-map)."),
    "guess-uncertain": Cause("noted", "Please confirm a guess", "Look at the preview; “Import settings” changes the guess."),
    "text-unfit": Cause("skipped", "Text does not fit the character set or length",
        "Extend the character set (--charset), or raise the padded length (--pad-text)."),
    "split-leak": Cause("noted", "Same image in two splits",
        "Validation scores will be too good. Leave one copy out, or make new splits (--split)."),
    "split-changed": Cause("noted", "Splits differ from those given", "Look at each split's counts before you train."),
    # Boxes
    "box-clipped": Cause("repaired", "Box partly outside", "If many are, check the box convention and the image sizes."),
    "box-swapped": Cause("repaired", "Box corners reversed", "If many are, the columns may be x, y, width and height."),
    "box-empty": Cause("dropped", "Box without area", "Draw the box again, or check the box convention."),
    "box-outside": Cause("dropped", "Box outside the image", "Check the box convention and the image sizes."),
    "box-unnamed": Cause("dropped", "Box without a class", "Give the box a class in the label file."),
    "boxes-lost": Cause("skipped", "Image lost all its boxes",
        "Fix its boxes. Without them, the image would teach the model that nothing is there."),
    "shape-boxed": Cause("noted", "Shape replaced by its bounding box", "Nothing to do; records hold upright boxes."),
    "shape-ignored": Cause("noted", "Shape left out", "Draw it as a box or polygon, if it is an object."),
    # The user's edits
    "left-out": Cause("skipped", "Left out by you", "Undo the edit to bring it back."),
    "box-left-out": Cause("dropped", "Box of a class left out by you", "Keep the class to bring it back."),
    "class-changed": Cause("noted", "Class changed by you", "Nothing to do; your label files are unchanged."),
    "check-quick": Cause("noted", "Images were not decoded", "Run the full check before a long training run."),
    # Records
    "not-tfrecord": Cause("skipped", "Not a TFRecord file", "Fetch or unpack the real file."),
    "file-empty": Cause("skipped", "Empty record file", "Convert the images again; the check names each one it skips."),
    "record-damaged": Cause("skipped", "Damaged record",
        "TensorFlow stops here with DataLossError. Save a repaired copy (repair)."),
    "file-cut": Cause("skipped", "File cut short",
        "Training stops here or misses records. Copy the file again, or save a repaired copy (repair)."),
    "file-too-large": Cause("skipped", "Compressed file expands too far", "If you trust the file, decompress it first."),
    "manifest-mismatch": Cause("noted", "File differs from its manifest",
        "Training will not see what was written. Copy the files again, or convert again."),
    "shard-missing": Cause("noted", "Shard missing", "Training will silently miss its records. Copy the shard."),
    "record-not-example": Cause("noted", "Record is not an Example", "tf.io.parse_example will fail on it; it needs its own parser."),
    "picture-absent": Cause("noted", "Record without its image", "Decoding will fail in training. Write the records again."),
    "picture-undecodable": Cause("noted", "Image cannot be decoded",
        "Training will stop here, or learn from a broken image. Export, and convert again."),
    "raw-length": Cause("noted", "Raw pixels of the wrong length",
        "tf.reshape will fail here. A repaired copy (repair) restores stripped zeros."),
    "raw-padded": Cause("repaired", "Raw pixels padded", "Nothing to do; the stripped zeros are back."),
    "box-in-pixels": Cause("noted", "Boxes in pixels",
        "Training expects 0 to 1 and stops with an assertion. Export, and convert again."),
    "box-reversed": Cause("noted", "Box reversed or without area", "The loss can become NaN. Export, and convert again."),
    "box-out-of-range": Cause("noted", "Box outside 0 to 1",
        "Training stops above 1.1, and learns wrong places below. Export, and convert again."),
    "lists-unequal": Cause("noted", "Box lists of unequal length",
        "Training stops with a shape error, or pairs boxes with wrong classes. Write the records again."),
    "class-id-zero": Cause("noted", "Class id 0 in detection",
        "Id 0 is the background, so these objects are never learnt. Number classes from 1."),
    "class-id-conflict": Cause("noted", "One id with two names", "Two classes are trained as one. Give each its own id."),
    "tensorflow-refused": Cause("noted", "TensorFlow cannot read this", "Training will stop here. See the audit for the cause."),
    "record-differs": Cause("noted", "Record differs from its label", "Convert again, or check the reading options."),
    "record-missing": Cause("noted", "Labelled image without a record", "Its writer skipped it. Convert again."),
    "record-extra": Cause("noted", "Record without a label", "Check that these are the labels it was made from."),
    "export-skipped": Cause("skipped", "Record not exported", "Choose its keys or raw shape, or another export format."),
    "export-renamed": Cause("noted", "Exported under another name", "Nothing to do; the labels use the new name."),
    # A whole job
    "nothing-to-write": Cause("noted", "Nothing to write", "Fix the cause that the message names."),
    "strict-tripped": Cause("noted", "Strict mode stopped the job", "Fix the problems, or turn strict mode off."),
    "labels-unreadable": Cause("noted", "Labels cannot be read", "Correct the file, or name its format and encoding."),
    "output-exists": Cause("noted", "Output exists", "Choose another name, or replace it (--overwrite, --backup)."),
    "output-busy": Cause("noted", "Output in use", "Wait for the other job, or choose another output."),
    "source-changed": Cause("noted", "Image changed during the job", "Convert again with Resume (--resume)."),
    "disk-full": Cause("noted", "Not enough disk space", "Free some space, then Resume (--resume)."),
    "worker-died": Cause("noted", "A worker process died", "Try again. If memory ran out, use fewer workers."),
    "cluster-unusable": Cause("noted", "Cluster cannot be used", "Check its address, versions and shared folders."),
    "file-error": Cause("noted", "File cannot be used", "Check its path and permissions, and close programs that use it."),
    "cancelled": Cause("noted", "Cancelled", "Resume (--resume) keeps the finished shards."),
    "wrong-usage": Cause("noted", "Wrong option", "Change the option that the message names."),
    "failed": Cause("noted", "Failed", "Fix the cause that the message names."),
}
# fmt: on
