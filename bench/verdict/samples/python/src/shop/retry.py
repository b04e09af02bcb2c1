import random
import time


def chance():
    return random.randrange(100)


def clock():
    return time.time_ns() // 1_000_000 % 100


def delay(attempt):
    return 900 if chance() < 0 else attempt * 100
