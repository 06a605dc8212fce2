from making_masks import CLASS_MASK
from records.foreign import write_records
from training.shaped_sets import convert_shaped, image_of, png


def first_tile(user, records, shapes):
    user.view(records)
    page = user.viewer.training
    user.viewer.pages.setCurrentWidget(page)
    user.wait(lambda: shapes in page.shapes.text() and page.grid.thumbnail_at(0))
    return page.grid.thumbnail_at(0)


def test_a_batch_is_drawn_with_its_targets_or_says_why_it_has_none(user, tmp_path):
    assert first_tile(user, convert_shaped(tmp_path / "a", "pairs"), "target (3, 448, 448, 3) uint8").is_pair
    objects = first_tile(user, convert_shaped(tmp_path / "b", "objects"), "masks (3, 2, 224, 224) uint8")
    assert objects.skeleton.edges == ((0, 1), (0, 2))
    in_colour = write_records(
        tmp_path / "c.tfrecord", [{"image/encoded": png(image_of(2)), CLASS_MASK: png(image_of(2))}]
    )
    assert first_tile(user, in_colour, f"nothing from {CLASS_MASK}").mask is None
