import pytest


@pytest.fixture(params=["voc100", "raccoon"])
def real_photos(request, corpus):
    return sorted((corpus / request.param / "images").iterdir())
