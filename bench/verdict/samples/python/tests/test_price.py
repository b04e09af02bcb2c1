from shop.price import discounted, total


def test_totals_the_lines():
    assert total([100, 250]) == 350


def test_takes_off_a_discount():
    assert discounted(1000, 10) == 900
