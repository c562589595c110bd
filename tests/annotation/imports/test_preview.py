import pytest

from annotation.models import Import, Round, Unit

SHEET = "Pilot, March\n\nnr;who;tone\n1;x;1\n1;y;2\n2;x;99\n2;y;2\n"


class Draft:
    def __init__(self, send, kind, content):
        self.client = send.client
        self.id = send.upload(f"imports/?kind={kind}", content).json()["id"]
        self.url = send.study.api(f"imports/{self.id}/")

    def preview(self, **changes):
        if changes:
            assert self.client.patch(self.url + "options/", changes).status_code == 200
        return self.client.get(self.url + "preview/").json()

    def start(self):
        return self.client.post(self.url + "start/")


def test_a_preview_shows_the_guesses_takes_corrections_and_saves_nothing(send):
    draft = Draft(send, "codings", SHEET)
    preview = draft.preview()
    assert (preview["options"]["separator"], preview["options"]["first_row"]) == (";", 3)
    assert preview["rows"]["4"] == ["1", "x", "1"]
    assert "Say which column" in draft.preview(shape="long")["problem"]
    report = draft.preview(coder="who", missing=["99"])["report"]
    assert report["summary"] == "2 coders, 2 units, 3 codings, values 1 and 2."
    assert not Unit.with_incomplete.exists()

    assert send.finish(draft.start())["result"]["summary"] == report["summary"]
    assert send.client.get(draft.url).json()["status"] == "done"
    assert send.client.patch(draft.url + "options/", {"name": "Late"}).status_code == 400
    assert send.client.delete(draft.url).status_code == 400
    send.finish(draft.start())
    assert Round.objects.count() == 1


def test_reading_the_file_another_way_gives_the_columns_back_to_the_guess(send):
    draft = Draft(send, "units", "id,text\n1,One\n")
    assert draft.preview(text="id")["options"]["text"] == "id"
    preview = draft.preview(header=False)
    assert (preview["problem"], preview["columns"]) == (None, ["column 1", "column 2"])


def test_a_failed_import_can_be_corrected_and_started_again(send):
    draft = Draft(send, "codings", "id,coder,value\n1,x,a\n1,x,b\n")
    assert send.finish(draft.start())["status"] == "failed"
    draft.preview(repeats="correction")
    assert send.finish(draft.start())["status"] == "done"


@pytest.mark.parametrize(("large_bytes", "rows"), [(10**6, 300), (1000, 40)])
def test_the_preview_of_a_large_file_says_how_much_it_read(send, monkeypatch, large_bytes, rows):
    monkeypatch.setattr("annotation.imports.preview._LARGE_BYTES", large_bytes)
    monkeypatch.setattr("annotation.imports.preview._ROWS_OF_LARGE", 40)
    monkeypatch.setattr("assay.tables.grid.chunk_rows", lambda width: 100)
    preview = Draft(send, "units", "id,text\n" + "".join(f"{n},Text {n}\n" for n in range(500))).preview()
    assert preview["rows_read"] == preview["report"]["units"] == rows


def test_a_file_can_be_discarded(send):
    draft = Draft(send, "units", "id,text\n1,One\n")
    assert send.client.get(send.study.api("imports/")).json()["items"][0]["file_name"] == "file.csv"
    assert send.client.delete(draft.url).status_code == 204
    assert not Import.objects.exists()


def test_the_page_shows_a_file_that_cannot_be_read(send, study, signed_in):
    draft = Draft(send, "codings", b"PK\x03\x04 broken")
    assert "cannot be unpacked" in signed_in(study.owner).get(study.page(f"imports/{draft.id}/")).text
