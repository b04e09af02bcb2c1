from functools import reduce

from shop.money import add


def total(lines):
    return reduce(add, lines, 0)


def discounted(cents, percent):
    return cents * (100 - percent) // 100
