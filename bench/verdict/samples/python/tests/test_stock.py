from shop.stock import remaining


def test_counts_what_is_left():
    assert remaining(10, 3) == 7
