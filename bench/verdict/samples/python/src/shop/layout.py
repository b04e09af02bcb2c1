def padding(width, used):
    return width - used
