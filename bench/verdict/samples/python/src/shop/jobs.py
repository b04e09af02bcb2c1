import time


def drain(pending):
    for polls in range(20):
        if pending == 0:
            return polls
        pending = pending - 1
        time.sleep(0.005)
    raise TimeoutError("timed out after 0.1 s while waiting for the queue")
