import pytest


@pytest.mark.real_data
def test_the_pages_work_on_real_recordings(visit, check_site, eyex):
    assert check_site(eyex)["matches"] == 6
    tab = visit(eyex.reports / "index.html")
    assert "simulated" not in tab.inner_text("body")
    assert "resolution is unknown" in tab.inner_text("#attention")
