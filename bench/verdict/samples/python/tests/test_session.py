from shop.session import enter, leave, visitors


def test_counts_a_visit():
    enter()
    assert visitors() > 0
    leave()


def test_starts_with_nobody():
    assert visitors() == 0
