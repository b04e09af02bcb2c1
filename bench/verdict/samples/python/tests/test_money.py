from shop.money import add


def test_adds_two_amounts():
    assert add(2, 3) == 5
