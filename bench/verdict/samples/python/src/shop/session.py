active = 0


def visitors():
    return active


def enter():
    global active
    active = active + 1


def leave():
    global active
    active = active - 1
