from shop.jobs import drain


def test_drains_the_queue():
    assert drain(2) == 2
