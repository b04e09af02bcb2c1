def remaining(held, sold):
    return held - sold
