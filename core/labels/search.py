"""Looking for the labels of a job that names none: in the image folder, beside it, and in its folders' names."""

import re
from contextlib import suppress
from pathlib import Path

from ..model import disk
from ..model.errors import NO_IMAGES, StudioError
from ..model.language import Text, join_texts, tr_lazy
from .candidates import (
    FILES_TO_SNIFF,
    GENERIC_FORMATS,
    LABEL_SUFFIXES,
    Choice,
    Findings,
    choices_among,
    count_labelled_images,
    group_label_files,
)
from .context import ParseContext, Source
from .formats.folders import has_class_folders, has_images_in_subfolders, image_folder_as_class
from .listing import Listing, files_in
from .passed_over import Odds, PassedOver, as_error, as_notes, as_problems, certain_labels, listed_names, mention
from .ranking import fits_at_a_glance, fitting_first, overlap
from .signatures import BINARY_SUFFIXES
from .splits import same_split, split_in
from .target_files import TARGET_FORMATS
from .target_names import is_named_for_targets
from .target_search import list_folder, unnamed_targets, wanted_format, with_targets

_USUAL_LABEL_FOLDERS = ("annotations", "labels", "label", "xml", "标注", "标签")
# As label_2 (KITTI), labelTxt-v1.5 (DOTA), train_gts and ch4_training_localization_transcription_gt (ICDAR).
# Not voc, coco or yolo, since such a neighbour is mostly another whole dataset.
_OTHER_LABEL_FOLDER = re.compile(
    r"(.*[-_ ])?(label(s|txt)?|ann(o|otation)?s?|xmls?|gt(s|fine)?|ground[-_ ]?truths?)([-_ ]?(v?[\d.]+|train|val|test))?",
    re.IGNORECASE,
)
_FOLDER_OF_A_FORMAT = re.compile(r"(?<![a-z])(voc|coco|yolo|labelme|cvat)(?![a-z])", re.IGNORECASE)
# A table or list beside the image folder is about its images if it labels this share of up to this many.
_MIN_LABELLED_SHARE = 0.8
_MAX_IMAGES_EXPECTED = 100


def search(context: ParseContext) -> list[Choice]:
    """Every set of labels that was found, the one to take first. What is passed over is noted.

    Raises StudioError if there is none, or if the folders seem to be no classes.
    """
    listing = context.listing
    folders_as_classes = (
        [] if context.options.format or wanted_format(context.options) else [[Source("folders", listing.root)]]
    )
    class_folders = folders_as_classes if has_class_folders(listing) else []
    choices, passed_over = _find(context, class_folders)
    other_files = [source.path for choice in choices[1:] for source in choice if not disk.is_folder(source.path)]
    passed_over += certain_labels(context, other_files)
    choices = with_targets(context, choices, unnamed_targets(context, _sibling_folders(context)))
    if choices and choices[0][0].format in TARGET_FORMATS:
        context.notes += as_notes(as_problems(passed_over, Odds.CERTAIN))
        return choices
    likely_labels = as_problems(passed_over, Odds.LIKELY)
    if choices and choices[0][0].format != "folders":
        if likely_labels and not overlap(context, choices[0]).image_count:  # Then those are the likelier labels.
            raise as_error(likely_labels)
        context.notes += as_notes(as_problems(passed_over, Odds.CERTAIN))
        return choices

    if not choices and likely_labels:
        raise as_error(likely_labels)
    if choices:
        context.notes += as_notes(likely_labels)
        _note_labels_that_fit_too(context, choices[1:])
        return choices
    if wanted_format(context.options) == "pairs" and listing.images:
        message = tr_lazy("For image pairs, choose the folder of the target images as the labels.")
        raise StudioError(message, "nothing-to-write")
    if not folders_as_classes or not has_images_in_subfolders(listing):
        raise _nothing_found(listing, mention(passed_over))
    unlikely_class = image_folder_as_class(listing)
    if passed_over or unlikely_class:  # As a last resort, a single folder is a class too.
        message = join_texts(tr_lazy("The folder's name is taken as the class."), mention(passed_over))
        context.note("guess-uncertain", message, passed_over[0].path if passed_over else listing.root / unlikely_class)
    return folders_as_classes


def _note_labels_that_fit_too(context: ParseContext, others: list[Choice]) -> None:
    """Note what a labelling tool saved for these images, if the class folders are taken instead."""
    for choice in others:
        label_format = choice[0].format
        if label_format in TARGET_FORMATS or (
            label_format not in GENERIC_FORMATS and fits_at_a_glance(context, choice)
        ):
            path = choice[0].path
            message = tr_lazy(
                "The folders' names are taken as the classes, but {name} fits these images too.", name=path.name
            )
            context.note("guess-uncertain", message, path)
            return


def _find(context: ParseContext, class_folders: list[Choice]) -> Findings:
    """The choices in order, and what was passed over. What is inside the image folder comes first, if it names the images."""
    inside, passed_over = choices_among(context, group_label_files(context.listing))
    if inside and fits_at_a_glance(context, inside[0]):
        return Findings(inside + class_folders, passed_over + certain_labels(context, _files_beside(context)))
    nearby, passed_over_nearby = _find_nearby(context)
    passed_over += passed_over_nearby
    unfit = []
    if class_folders and inside and not any(overlap(context, choice).image_count for choice in inside):
        cause = tr_lazy("None of the images that these labels name is in the image folder.")
        passed_over += [PassedOver(choice[0].path, Odds.LIKELY, cause) for choice in inside]
        unfit = inside
        inside = []
    choices = fitting_first(context, inside + nearby)
    needs_label_files = context.options.task not in (None, "classification")
    if class_folders and not inside and not needs_label_files and not _labels_most_images(context, choices):
        return Findings(class_folders + choices + unfit, passed_over)
    return Findings(choices + unfit + class_folders, passed_over)


def _labels_most_images(context: ParseContext, choices: list[Choice]) -> bool:
    """Whether the first choice is a table or list about these images, as far as its first rows tell."""
    tables = [source for choice in choices[:1] for source in choice if source.format in GENERIC_FORMATS]
    labelled = sum(count_labelled_images(context, source) for source in tables)
    expected = min(len(context.listing.images), _MAX_IMAGES_EXPECTED)
    return labelled >= _MIN_LABELLED_SHARE * expected


def _find_nearby(context: ParseContext) -> Findings:
    """What lies where labels usually are: beside the image folder, or in a sibling with a name such as annotations."""
    groups = [[str(path)] for path in _files_beside(context)]
    pools = [groups]
    for folder in _sibling_folders(context):
        if folder.name.lower() in _USUAL_LABEL_FOLDERS:
            groups += group_label_files(list_folder(context, folder))
        elif _OTHER_LABEL_FOLDER.fullmatch(folder.name):  # Each by itself, as two may be versions of the same labels.
            pools.append(group_label_files(list_folder(context, folder)))

    findings = Findings([], [])
    for pool in pools:
        choices, passed_over = choices_among(context, pool)
        findings.passed_over.extend(passed_over)
        for choice in choices:
            if not context.options.taken_labels.isdisjoint(source.path for source in choice):
                continue  # Two sources often have the same file names, so these would seem to fit.
            if _is_of_another_dataset(context, choice, is_in_usual_place=pool is groups):
                findings.passed_over.append(PassedOver(choice[0].path))
            else:
                findings.choices.append(choice)
    return findings


def _is_of_another_dataset(context: ParseContext, choice: Choice, is_in_usual_place: bool) -> bool:
    """Whether labels name none of our images. One file in a usual place is kept, as the image folder may be the mistake."""
    if choice[0].files:
        return not fits_at_a_glance(context, choice)
    return not is_in_usual_place and not overlap(context, choice).image_count


def _files_beside(context: ParseContext) -> list[Path]:
    """The first files beside the image folder that could be labels by their suffix."""
    root = context.listing.root
    files = [path for path in files_in(root.parent) if path != root]  # An archive is a file too.
    texts = [path for path in files if path.suffix.lower() in LABEL_SUFFIXES]
    binaries = [path for path in files if path.suffix.lower() in BINARY_SUFFIXES]
    return texts[:FILES_TO_SNIFF] + binaries[:FILES_TO_SNIFF]


def _folders_beside(root: Path) -> list[Path]:
    with suppress(OSError):  # The folder above may be closed to us.
        folders = (root.parent / name for name, is_folder in disk.names_in(root.parent) if is_folder)
        return sorted(folder for folder in folders if folder != root)
    return []


def _sibling_folders(context: ParseContext) -> list[Path]:
    """The folders beside the image folder, but for those that are named for another split."""
    root = context.listing.root
    own_split = split_in(root.name)
    siblings = []
    for folder in _folders_beside(root):
        split = split_in(folder.name) if own_split else None
        is_of_other_split = own_split and split and not same_split(split, own_split)
        is_for_labels = _OTHER_LABEL_FOLDER.fullmatch(folder.name) or is_named_for_targets(folder.name)
        if is_for_labels and not is_of_other_split and folder not in context.options.taken_labels:
            siblings.append(folder)
    return siblings


def _nothing_found(listing: Listing, passed_over: Text | None) -> StudioError:
    if not listing.images:
        return StudioError(tr_lazy(NO_IMAGES, folder=listing.root), "nothing-to-write")
    message = tr_lazy(
        "No labels were found in or beside {folder}. Choose a label file or a folder of masks, take the label from the "
        "file names, or convert the images without labels[[ (--task unlabelled)]].",
        folder=listing.root,
    )
    return StudioError(join_texts(message, _mention_of_unsearched(listing.root), passed_over), "nothing-to-write")


def _mention_of_unsearched(root: Path) -> Text | None:
    """A sentence with the folders beside the images that are named for a format, if there are any."""
    folders = [folder for folder in _folders_beside(root) if _FOLDER_OF_A_FORMAT.search(folder.name)]
    if not folders:
        return None
    return tr_lazy(
        "Not searched, since they may be other datasets: {names}. If one labels these images, choose it.",
        names=listed_names(folders),
    )
