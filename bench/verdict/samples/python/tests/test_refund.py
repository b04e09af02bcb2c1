from shop.price import discounted


def test_never_goes_below_zero():
    assert discounted(1000, 150) == 0
