import pytest

GOLD = "id,tone\n1,1\n4,0\n"


@pytest.mark.parametrize("typed", ["1, 4", '"1"', "1.0", "1\tpositive"])
def test_a_mistyped_training_id_is_refused(send, typed):
    send.report("gold", GOLD)
    assert "one id on each line" in send.finish(send.upload("runs/", GOLD, training_units=[typed]))["error"]


def test_a_list_of_training_ids_may_start_with_a_byte_order_mark(send):
    send.report("gold", GOLD)
    job = send.finish(send.upload("runs/", GOLD, training_units="\ufeff1\r\nelsewhere\r\n"))
    assert send.client.get(job["result"]["score_url"]).json()["variables"]["tone"]["seen"] == 1
