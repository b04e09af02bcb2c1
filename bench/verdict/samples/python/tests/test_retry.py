from shop.retry import delay


def test_waits_within_the_budget():
    assert delay(1) == 100
