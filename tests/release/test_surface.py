from tests.release.surface import present, promised


def test_all_that_a_release_made_public_is_still_there():
    """Put back what is listed. Taking a line out of surface.txt breaks someone's job."""
    assert promised(), "surface.txt is missing"
    assert sorted(promised() - present()) == []
