from gazehouse.store.journal import Journal


def test_an_ingest_does_not_make_the_pages_look_fresh(home):
    def pulse_after(job):
        journal = Journal("succeeded", pages_checked_at="2026-01-01T00:00:00")
        journal.note_checked(job)
        journal.save(home)
        return (home.reports / "pulse.js").read_text()

    assert "2026-01-01" in pulse_after("ingest")
    assert "2026-01-01" not in pulse_after("nightly")
