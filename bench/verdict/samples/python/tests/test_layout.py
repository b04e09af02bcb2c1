from shop.layout import padding


def test_pads_to_the_width():
    assert padding(12, 5) == 7
