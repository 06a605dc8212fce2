import pytest
from labels.project import coco, voc

from tfrecord_studio.core.model.errors import StudioError


def two_rows(first, second):
    return f"a.jpg,{first}\nb.jpg,{second}\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gbk"])
def test_chinese_names_read_the_same_in_every_encoding(project, encoding):
    read = project.read("文件名,类别\n小猫.jpg,猫\nb.jpg,狗\n".encode(encoding), images=["小猫.jpg", "b.jpg"])
    assert (read.labels, read.codes) == ({"小猫.jpg": "猫", "b.jpg": "狗"}, [])


@pytest.mark.parametrize(
    "encoding, names",
    [
        *(
            ("gbk", pair.split())
            for pair in ["猫 狗", "男 女", "苹果 香蕉", "汽车 行人", "是 否", "人 车", "正常 缺陷"]
        ),
        *(("gbk", pair.split()) for pair in ["鱼 羊", "牛 马", "鸟 鹿", "京A12345 沪B67890"]),
        ("gb18030", ["𠮷野家", "饭店"]),
        ("big5", ["蘋果", "香蕉"]),
        ("big5", ["貓", "狗"]),
        ("shift_jis", ["ねこ", "いぬ"]),
        ("shift_jis", ["自動車", "歩行者"]),
        ("cp1252", ["café", "thé"]),
        ("cp1252", ["Käfer", "Möwe"]),
        ("cp1252", ["5 €", "it’s"]),
        ("utf-8", ["è", "é"]),
        ("utf-8", ["café", "Möwe"]),
        ("utf-8", ["кот", "пёс"]),
        ("utf-8", ["α", "β"]),
        ("utf-8", ["5°", "±"]),
    ],
)
def test_a_very_short_file_is_decoded_rightly(project, encoding, names):
    assert list(project.read(two_rows(*names).encode(encoding)).labels.values()) == names


@pytest.mark.parametrize("names", [["猫", "猫"], ["毛", "皮"]])
def test_gbk_that_is_also_utf8_is_read_as_chinese_and_asked_about(project, names):
    read = project.read(two_rows(*names).encode("gbk"))
    assert (list(read.labels.values()), read.codes) == (names, ["guess-uncertain"])


def test_the_only_chinese_word_may_come_late(project):
    read = project.read(("a.jpg,cat\n" * 8000 + "b.jpg,哈士奇\n").encode("gbk"))
    assert read.labels["b.jpg"] == "哈士奇"


def test_a_named_encoding_wins_and_a_wrong_one_names_the_line(project):
    content = two_rows("cat", "кот").encode("koi8-r")
    assert project.read(content, encoding="koi8-r").labels["b.jpg"] == "кот"
    with pytest.raises(StudioError, match="line 2"):
        project.read(content, encoding="utf-8")


@pytest.mark.parametrize(
    "declared, encoding", [("GB2312", "gbk"), ("utf-8", "gbk"), ("GB2312", "utf-8"), ("UTF-16", "utf-16"), ("", "gbk")]
)
def test_xml_is_read_whatever_it_declares(project, declared, encoding):
    head = f'<?xml version="1.0" encoding="{declared}"?>\n' if declared else ""
    read = project.read((head + voc("a.jpg", ("红色汽车", 1, 2, 3, 4))).encode(encoding), "a.xml")
    assert list(read.classes) == ["红色汽车"]


def test_files_of_one_set_share_their_encoding(project):
    files = {
        f"labels/{stem}.xml": voc(f"{stem}.jpg", (name, 1, 2, 3, 4)) for stem, name in zip("ab", "猫狗", strict=True)
    }
    assert set(project.touch("images/a.jpg", "images/b.jpg").add(files, "gbk").open("labels").classes) == {"猫", "狗"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_json_need_not_be_plain_utf8(project, encoding):
    project.touch("images/a.jpg").add({"coco.json": coco([{"bbox": [1, 2, 3, 4]}], [(1, "汽车")])}, encoding)
    assert project.open("coco.json").classes == {"汽车": 1}
