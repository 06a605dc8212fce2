"""Files that could be read in several ways: the data decides, or the user is asked."""

import random
import re

import pytest
from labels.project import coco

from making import json_here, write_photos
from tfrecord_studio.core import StudioError
from tfrecord_studio.core.labels.parse import parse_labels_for_preview
from tfrecord_studio.core.model.progress import Progress
from tfrecord_studio.core.model.stage_options import ReadOptions

NAMES = [f"im{number}.jpg" for number in range(30)]
SQUARE = (100, 100)
WORD_CROP = (100, 32)


def lines(header, form, names=NAMES):
    """A file with `form(name, number)` on each line."""
    return "".join(f"{line}\n" for line in [header, *(form(name, n) for n, name in enumerate(names))] if line)


def pick(options, number):
    words = options.split(",")
    return words[number % len(words)]


@pytest.fixture
def read(project):
    def read(text, name="labels.csv", size=SQUARE, names=NAMES, **options):
        write_photos(project.images, names, size)
        return project.add({name: text}).open(name, **options)

    return read


@pytest.fixture
def rivals(project, read):
    """The rivals of a file that must be asked about, each with what its own options then make of the first image."""

    def rivals(text, name="labels.csv", **others):
        with pytest.raises(StudioError) as raised:
            read(text, name, **others)
        assert raised.value.problem.code == "labels-ambiguous"
        labels = parse_labels_for_preview(ReadOptions.of(project.job(name)), Progress(), None, print)
        outcomes = []
        for rival in labels.detected.tie.rivals:
            assert rival.flags in str(raised.value)
            chosen = project.open(name, **rival.options)
            assert chosen.detected.tie is None
            outcomes.append((chosen.task, chosen.labels[NAMES[0]]))
        return outcomes

    return rivals


def test_an_id_column_is_never_the_class(read):
    def row(name, n):
        return f"HAM_{n // 2},{name[:-4]},{pick('nv,mel,bkl', n // 2)},{pick('histo,follow_up', n // 4)},{n % 7}5,male"

    result = read(lines("lesion_id,image_id,dx,dx_type,age,sex", row))
    assert (set(result.classes), result.detected.tie) == ({"nv", "mel", "bkl"}, None)
    assert result.unused == {"lesion_id": 30, "dx_type": 30, "age": 30, "sex": 30}


def test_a_column_whose_values_repeat_beats_one_of_serial_numbers(read):
    result = read(lines("file,code,animal", lambda name, n: f"{name},X{n},{pick('cat,dog', n)}"))
    assert (set(result.classes), result.codes, result.unused) == ({"cat", "dog"}, [], {"code": 30})


def test_two_columns_that_could_both_be_the_class_are_a_question(rivals):
    text = lines("file,colour,shape", lambda name, n: f"{name},{pick('red,blue', n)},{pick('round,flat,long', n)}")
    assert rivals(text) == [("classification", "red"), ("classification", "round")]


def test_a_column_of_splits_is_no_class_whatever_its_title(read):
    result = read(lines("file,type,animal", lambda name, n: f"{name},{pick('train,test', n)},{pick('cat,dog,ant', n)}"))
    assert (set(result.classes), set(result.splits.values())) == ({"cat", "dog", "ant"}, {"train", "test"})


def test_a_source_beside_boxes_is_not_taken_for_their_class_unasked(rivals):
    text = lines("image_id,bbox,source", lambda name, n: f'{name},"[70, 60, 30, 40]",{pick("usask,inrae", n)}')
    assert {boxes[0][0] for _, boxes in rivals(text)} == {"usask", "object"}


def test_tags_that_could_be_one_name_are_a_question(rivals):
    text = lines("image_name,tags", lambda name, n: f"{name},{pick('clear primary,haze primary water', n)}")
    assert sorted(rivals(text)) == [("classification", "clear primary"), ("classification", "clear+primary")]


@pytest.mark.parametrize(
    "title, cells, first",
    [
        ("tags", "clear primary,haze primary water,agriculture clear primary,primary,water", "clear+primary"),
        ("labels", "rust complex,scab,complex,scab rust,rust", "rust+complex"),
        ("Target", "16 0,7 1 2 0,5,1", "16+0"),
        ("Finding Labels", "Mass|Nodule,No Finding,Nodule,Mass,Edema|Mass", "Mass+Nodule"),
    ],
)
def test_words_that_combine_freely_are_several_classes(read, title, cells, first):
    result = read(lines(f"image,{title}", lambda name, n: f"{name},{pick(cells, n)}"))
    assert (result.labels[NAMES[0]], result.dataset.labels.multi_label) == (first, True)


@pytest.mark.parametrize(
    "title, cells",
    [
        ("label", "golden retriever,labrador retriever,great dane,pug"),
        ("label", "tomato healthy,potato healthy,tomato early blight,potato early blight"),
        ("labels", "ABBOTTS BABBLER,ABBOTTS BOOBY,BLACK SWAN,AMERICAN BLACK DUCK"),
        ("class", "dog,hot dog"),
    ],
)
def test_names_of_several_words_gain_no_question(read, title, cells):
    result = read(lines(f"image,{title}", lambda name, n: f"{name},{pick(cells, n)}"))
    assert (set(result.classes), result.codes) == (set(cells.split(",")), [])


@pytest.mark.parametrize("titles", ["crowd,empty,target", ",".join("ABCDEFGHIJKLMNOPQRSTUVWXYZ"), "w,h,box,set,text"])
def test_one_hot_titles_are_classes_even_if_they_name_roles(read, titles):
    classes = titles.split(",")

    def row(name, n):
        return ",".join([name, *(str(int(index == n % len(classes))) for index in range(len(classes)))])

    result = read(lines(f"filename,{titles}", row))
    assert (list(result.classes), result.codes, result.unused) == (classes, [], {})
    assert list(result.labels.values()) == [pick(titles, n) for n in range(30)]


def test_a_label_of_0_and_1_beside_other_flags_stays_the_label(read):
    result = read(lines("file,label,checked,blurred", lambda name, n: f"{name},{n % 2},1,{int(n % 3 == 0)}"))
    assert (set(result.classes), result.unused) == ({"0", "1"}, {"checked": 30, "blurred": 30})


@pytest.mark.parametrize("yes, no", [("1", "0"), ("1.0", "0.0")])
def test_confidence_0_means_absent_and_several_classes_can_be_present(read, yes, no):
    rows = [f"im0,human,cat,{yes}", f"im0,human,dog,{no}", f"im1,human,dog,{yes}"]
    header = "ImageID,Source,LabelName,Confidence"
    assert read("\n".join([header, *rows])).labels == {"im0.jpg": "cat", "im1.jpg": "dog"}
    assert read("\n".join([header, *rows, f"im1,human,ant,{yes}"])).labels == {"im0.jpg": "cat", "im1.jpg": "dog+ant"}


def test_a_score_is_no_statement_of_absence(read):
    result = read("file,label,confidence\nim0.jpg,cat,0\nim1.jpg,dog,0.9\n")
    assert (len(result.labels), result.unused) == (2, {"confidence": 2})


@pytest.mark.parametrize(
    "header",
    [
        "file,x1,y1,x2,y2,x3,y3,x4,y4,x5,y5",
        "file,x0,y0,x1,y1,x2,y2,x3,y3,x4,y4",
        "file,eye_x,eye_y,ear_x,ear_y,nose_x,nose_y,lip_x,lip_y,chin_x,chin_y",
        "",
    ],
)
def test_landmarks_are_no_box(read, header):
    text = lines(header, lambda name, n: f"{name},{20 + n},30,60,{32 + n},45,50,30,70,62,71")
    with pytest.raises(StudioError, match="landmarks"):
        read(text)


def test_landmarks_beside_a_class_or_a_box_are_unused(read):
    points = dict.fromkeys(("x1", "y1", "x2", "y2", "x3", "y3"), 30)
    result = read(lines("file,label,x1,y1,x2,y2,x3,y3", lambda name, n: f"{name},{pick('a,b', n)},20,30,60,32,45,50"))
    assert (result.task, result.unused) == ("classification", points)
    header = "file,label,x1,y1,x2,y2,x3,y3,xmin,ymin,xmax,ymax"
    result = read(lines(header, lambda name, n: f"{name},a,20,30,60,32,45,50,5,6,70,80"))
    assert (result.labels[NAMES[0]], result.unused) == ([("a", 5, 6, 70, 80)], points)


def test_four_corners_could_be_landmarks_or_a_turned_box(rivals):
    text = lines(
        "file,x1,y1,x2,y2,x3,y3,x4,y4,label", lambda name, n: f"{name},10,20,60,10,70,50,20,60,{pick('a,b', n)}"
    )
    assert rivals(text) == [("detection", [("a", 10, 10, 70, 60)]), ("classification", "a")]


def random_boxes(convention, scale=1):
    """Rows whose boxes fill the images as real ones do, and the first box's corners."""
    chance = random.Random(0)
    corners = []
    for _ in NAMES:
        left, right = sorted(chance.sample(range(0, 101, 2), 2))
        top, bottom = sorted(chance.sample(range(0, 101, 2), 2))
        corners.append((left, top, right, bottom))

    def row(name, n):
        left, top, right, bottom = corners[n]
        x, y = (left, top) if convention == "xywh" else ((left + right) / 2, (top + bottom) / 2)
        return ",".join([name, "cat", *(f"{value / scale:g}" for value in (x, y, right - left, bottom - top))])

    return row, ("cat", *(value / scale for value in corners[0]))


@pytest.mark.parametrize("header", ["", "file,label,x,y,w,h"])
@pytest.mark.parametrize("scale", [1, 100])
@pytest.mark.parametrize("convention", ["xywh", "center"])
def test_the_convention_under_which_the_boxes_fit_their_images_wins(read, convention, scale, header):
    row, first_box = random_boxes(convention, scale)
    assert read(lines(header, row)).labels[NAMES[0]] == [first_box]


def test_small_boxes_that_fit_either_way_are_a_question(rivals):
    outcomes = rivals(lines("file,label,x,y,w,h", lambda name, n: f"{name},cat,0.5,0.5,0.2,0.2"))
    assert [boxes for _, boxes in outcomes] == [[("cat", 0.5, 0.5, 0.7, 0.7)], [("cat", 0.4, 0.4, 0.6, 0.6)]]


def test_four_measurements_are_not_made_a_box_unasked(rivals):
    text = lines(
        "file,animal,weight,length,girth,teeth", lambda name, n: f"{name},{pick('cat,dog', n)},40,50,20,{n + 2}"
    )
    assert {task for task, _ in rivals(text)} == {"classification", "detection"}


def test_untitled_sizes_are_known_by_the_images_and_are_not_unused(read):
    result = read(lines("", lambda name, n: f"{name},100,100,{n},{n + 1},{n + 30},{60 - n // 2},{n % 2 + 2}"))
    assert (result.labels[NAMES[1]], result.unused, result.codes) == ([("3", 1, 2, 31, 60)], {}, [])


def test_a_second_column_of_images_is_no_class(read):
    with pytest.raises(StudioError, match="further images"):
        read(lines("image,mask", lambda name, n: f"{name},mask{n}.png"))


def test_labels_that_are_as_long_as_their_images_are_wide_are_texts(project):
    for number, name in enumerate(NAMES):
        write_photos(project.images, [name], (60 + 15 * (number % 6), 32))
    text = lines("file,label", lambda name, n: f"{name},w{n:02}{'x' * (n % 6)}")
    assert project.add({"labels.csv": text}).open("labels.csv").task == "ocr"


def test_classes_that_are_ids_are_noted(read):
    result = read(lines("file,label", lambda name, n: f"{name},id{n}"))
    assert "class of its own" in result.problem("guess-uncertain").message


def test_a_few_words_on_photos_are_classes_and_on_word_crops_texts(read):
    text = lines("", lambda name, n: f"{name} {pick('cat,dog', n)}")
    assert read(text, "labels.txt").task == "classification"
    on_crops = read(text, "labels.txt", WORD_CROP)
    assert (on_crops.task, on_crops.codes) == ("ocr", [])


def test_a_few_words_on_small_oblong_images_are_texts_with_a_rival(read):
    result = read(lines("", lambda name, n: f"{name} {pick('no,yes', n)}"), "labels.txt", (48, 32))
    assert (result.task, result.codes) == ("ocr", ["guess-uncertain"])


def test_single_characters_on_square_images_are_a_question(rivals):
    text = lines("", lambda name, n: f"{name} {pick('猫,狗', n)}")
    assert sorted(rivals(text, "labels.txt")) == [("classification", "猫"), ("ocr", "猫")]


@pytest.mark.parametrize(
    "header, form",
    [
        ("#Image CLASS-ID SPECIES BREED ID\n#ID: 1:37 Class ids", lambda name, n: f"{name[:-4]} {26 + n // 10} 2 17"),
        ("", lambda name, n: f"{name} 5 5 4 {n % 7} 8"),
    ],
)
def test_numbers_on_photos_are_never_texts_unasked(rivals, read, header, form):
    assert "classification" in {task for task, _ in rivals(lines(header, form), "labels.txt")}
    assert read(lines(header, form), "labels.txt", WORD_CROP).task == "ocr"


def test_fractions_are_values_on_photos_and_texts_on_word_crops(project, read):
    text = lines("", lambda name, n: f"{name} 0.{37 + n}")
    assert read(text, "labels.txt").task == "regression"
    assert read(text, "labels.txt", WORD_CROP).task == "ocr"
    for number, name in enumerate(NAMES):
        write_photos(project.images, [name], (60 + 15 * (number % 6), 32))
    meters = lines("file,label", lambda name, n: f"{name},{n + 10}.5{'1' * (n % 6)}")
    assert project.add({"labels.csv": meters}).open("labels.csv").task == "ocr"


def test_a_list_can_have_several_class_ids_per_image(read):
    result = read(lines("", lambda name, n: f"{name} {pick('3 17,5,17 5 12', n)}"), "labels.txt")
    assert result.labels[NAMES[0]] == "3+17"


def test_a_small_split_is_read_as_the_large_one(project):
    write_photos(project.images, NAMES, SQUARE)
    files = {
        "train.txt": lines("", lambda name, n: f"{name} {pick('cat,dog', n)}", NAMES[1:]),
        "val.txt": "im0.jpg cat",
    }
    assert project.add(files).open(list(files)).task == "classification"


def test_a_file_that_names_no_image_is_not_blamed_on_the_images(read):
    with pytest.raises(StudioError, match="not read") as raised:
        read("epoch 1 loss high\nepoch 2 loss low\n", "log.txt")
    assert raised.value.problem.code == "labels-unreadable"


def test_the_command_ends_on_a_tie_and_its_flags_choose(project, tmp_path):
    write_photos(project.images, NAMES, SQUARE)
    text = lines("file,colour,shape", lambda name, n: f"{name},{pick('red,blue', n)},{pick('round,flat', n // 2)}")
    words = ["convert", project.images, "--labels", project.add({"l.csv": text}).root / "l.csv", "-o", tmp_path / "out"]
    status, report = json_here(*words)
    assert (status, report["problems"][0]["code"], (tmp_path / "out").exists()) == (1, "labels-ambiguous", False)
    flags = re.findall(r"“round” \((.*?)\)", report["error"])[0]
    status, report = json_here(*words, *flags.split())
    assert (status, set(report["classes"]), report["unused"]) == (
        0,
        {"round", "flat"},
        [{"name": "colour", "count": 30}],
    )


def test_a_titled_image_column_that_names_nothing_yields_to_one_that_does(read):
    result = read(lines("id,url,label", lambda name, n: f"{name[:-4]},http://example.com/{n}z,{pick('a,b', n)}"))
    assert (list(result.labels), result.unused) == (NAMES, {"url": 30})


def test_titles_of_several_words_are_weighed_by_their_words(read):
    result = read(
        lines("file,Origin file,Annotation tag,拍摄日期", lambda name, n: f"{name},v{n % 2},s{n % 3},d{n % 4}")
    )
    assert (set(result.classes), result.detected.tie) == ({"s0", "s1", "s2"}, None)


def test_minus_one_means_no_only_where_there_is_no_zero(read, rivals):
    assert read("file,bald,young\nim0.jpg,1,1\nim1.jpg,-1,1\n").labels == {"im0.jpg": "bald+young", "im1.jpg": "young"}
    assert rivals(lines("file,edema,mass", lambda name, n: f"{name},{pick('1,0,-1', n)},{pick('-1,0,1,1', n)}"))


def test_a_title_that_is_only_a_part_of_a_box_is_other_data(read):
    result = read(lines("file,label,Spacing[x,y],left,right", lambda name, n: f"{name},a,0.1,0.1,l{n}.png,r{n}.png"))
    assert (result.task, len(result.unused)) == ("classification", 4)


def test_a_list_of_flags_can_be_read_as_one_hot(rivals):
    text = lines("", lambda name, n: f"{name} {pick('1 0 1,0 1 0,0 0 1', n)}")
    assert ("classification", "1+3") in rivals(text, "labels.txt")


def test_a_list_of_image_pairs_is_no_list_of_texts(read):
    with pytest.raises(StudioError, match="second image"):
        read(lines("", lambda name, n: f"{name} masks/{n}.png"), "labels.txt")


def test_names_without_an_extension_are_measured_too(read):
    assert read(lines("", lambda name, n: f"{name[:-4]} {pick('707-320,A340', n)}"), "l.txt").task == "classification"


def test_a_constant_that_wins_only_because_the_other_columns_are_values_is_noted(read):
    result = read(lines("file,steering,brake", lambda name, n: f"{name},0.{n}7,0"))
    assert "Every image" in result.problem("guess-uncertain").message


@pytest.mark.parametrize(
    "cell", ["1 2 30 40;45 6 70 80", '"[[1, 2, 30, 40], [45, 6, 70, 80]]"', "1 2 30 40|45 6 70 80"]
)
def test_one_cell_can_hold_all_the_boxes_of_an_image(read, cell):
    result = read(lines("file,Found,label", lambda name, n: f"{name},{cell},head"))
    assert (result.labels[NAMES[0]], result.codes) == ([("head", 1, 2, 30, 40), ("head", 45, 6, 70, 80)], [])


def test_a_box_title_that_its_own_commas_have_split_is_four_columns(read):
    result = read("Image Index,Finding Label,Bbox [x,y,w,h],,,\nim0.jpg,Mass,10.5,20,30,40,,,\n")
    assert result.labels == {"im0.jpg": [("Mass", 10.5, 20, 40.5, 60)]}


@pytest.mark.parametrize(
    "title, cells, is_doubted",
    [("boneage", "6,12,96,180", True), ("age", "1,2,3", True), ("digit", "0,1,2", False), ("shop_id", "7,90", False)],
)
def test_whole_numbers_that_look_like_amounts_are_noted(read, title, cells, is_doubted):
    result = read(lines(f"file,{title}", lambda name, n: f"{name},{pick(cells, n)}"))
    assert result.codes == (["guess-uncertain"] if is_doubted else [])


def test_a_reading_of_a_list_as_a_table_can_be_chosen_without_naming_the_file(project):
    write_photos(project.images, NAMES, SQUARE)
    project.add({"list.txt": lines("", lambda name, n: f"{name} {n % 3} 7")})
    options = {"format": "table", "separator": "space", "header_line": 0, "columns": ["image", "class", "ignore"]}
    assert set(project.open(**options).classes) == {"0", "1", "2"}


def test_a_few_reversed_boxes_do_not_make_corners_doubtful(read):
    result = read(lines("", lambda name, n: f"{name},{10 if n % 7 else 40},10,30,30,cat"))
    assert (result.detected.settings["box_format"], result.detected.tie) == ("corners", None)


@pytest.mark.parametrize("titles", ["bbox", "links,oben,Breite,Höhe"])
def test_corners_that_also_fit_as_width_and_height_name_that_rival(read, titles):
    numbers = '"[5, 8, 30, 40]"' if titles == "bbox" else "5,8,30,40"
    result = read(lines(f"file,{titles},Tier", lambda name, n: f"{name},{numbers},cat"))
    assert [rival.options["box_format"] for rival in result.detected.tie.rivals] == ["corners", "xywh"]


def test_a_numbered_class_column_never_displaces_the_plain_one(read):
    result = read("file,class,class2,xmin,ymin,xmax,ymax\nim0.jpg,cat,dog,1,2,30,40\n")
    assert (list(result.classes), result.unused) == (["cat"], {"class2": 1})


def test_a_one_hot_class_may_even_be_called_label(read):
    result = read(
        lines("file,cat,dog,label", lambda name, n: f"{name},{pick('1 0 0,0 1 0,0 0 1', n).replace(' ', ',')}")
    )
    assert list(result.classes) == ["cat", "dog", "label"]


def test_two_columns_with_a_labels_title_are_rivals(read, rivals):
    assert len(rivals(lines("file,type,grade", lambda name, n: f"{name},{pick('jpeg,png', n)},{n % 3}"))) == 2
    assert read(lines("file,category,target", lambda name, n: f"{name},{pick('in,out', n)},{n % 3}")).detected.tie
    assert not read(lines("file,label,label_name", lambda name, n: f"{name},{n % 2},{pick('a,b', n)}")).detected.tie


def test_two_landmarks_are_no_box_but_two_corners_are(read):
    with pytest.raises(StudioError, match="landmarks") as raised:
        read(lines("file,head_x,head_y,tail_x,tail_y", lambda name, n: f"{name},10,20,60,70"))
    assert raised.value.detected.column_titles[1] == "head_x"
    corners = read(lines("file,start_x,start_y,end_x,end_y", lambda name, n: f"{name},10,20,60,70"))
    assert corners.labels[NAMES[0]] == [("object", 10, 20, 60, 70)]


def test_run_lengths_are_masks_and_no_classes(read):
    with pytest.raises(StudioError, match="holds masks"):
        read(lines("ImageId,EncodedPixels", lambda name, n: f"{name},{n} 5 120 7"))


@pytest.mark.parametrize("last, words", [("NaN", "missing label"), ("cat;dog", "--multi-label")])
def test_an_odd_class_is_noted_however_late_it_comes(project, last, words):
    text = "file,label\n" + "a.jpg,cat\n" * 1200 + f"b.jpg,{last}\n"
    assert words in project.read(text).problem("guess-uncertain").message


def test_a_few_words_on_large_photos_are_a_question(rivals):
    assert ("classification", "cat") in rivals("im0.jpg cat\nim1.jpg dog\n", "l.txt", size=(320, 240), names=NAMES[:2])


@pytest.mark.parametrize("options, codes", [({}, ["guess-uncertain"]), ({"box_units": "fractions"}, [])])
def test_boxes_within_one_pixel_are_fractions(project, options, codes):
    content = coco([{"bbox": [0.1, 0.2, 0.3, 0.4]}])
    result = project.read(content, "coco.json", **options)
    assert (result.samples[0].fractions, result.codes) == (True, codes)
    assert not project.read(content, "coco.json", box_units="pixels").samples[0].fractions


def test_keypoints_with_confidences_are_not_made_a_polygon_unasked(project):
    write_photos(project.images, NAMES[:2], SQUARE)
    project.add({f"labels/im{n}.txt": "0 .5 .5 .4 .4 .4 .4 .93 .6 .6 .87\n" for n in range(2)})
    with pytest.raises(StudioError, match="--box-format center"):
        project.open("labels")


def test_a_flag_does_not_win_by_default_over_a_faces_attributes(rivals):
    text = lines(
        "file,gender,race,service_test", lambda name, n: f"{name},{pick('m,f', n)},{pick('a,b,c', n)},{n % 5 == 0}"
    )
    assert len(rivals(text)) == 3
