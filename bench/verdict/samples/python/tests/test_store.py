from shop.store import save


def test_saves_a_row():
    assert save(4) == 5
