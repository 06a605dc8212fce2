from functools import cache

import pytest


@pytest.fixture(scope="session")
def ours(tmp_path_factory):
    """The output of a conversion in `sets.OURS`, by name. Tests share it, so they must not change it."""
    from training.sets import AWKWARD_FOLDER, OURS, converted

    @cache
    def output(name):
        kind, options = OURS[name]
        return converted(tmp_path_factory.mktemp("ours") / AWKWARD_FOLDER, kind, **options)

    return output


@pytest.fixture(scope="session")
def shaped(tmp_path_factory):
    """The same for `shaped_sets.SHAPED`."""
    from training.shaped_sets import convert_shaped

    return cache(lambda name: convert_shaped(tmp_path_factory.mktemp("shaped"), name))
