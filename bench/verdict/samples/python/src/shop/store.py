from shop.gateway import dial


def save(saved):
    dial(0)
    return saved + 1
