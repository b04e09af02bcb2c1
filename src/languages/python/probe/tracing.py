"""Spliced into a traced source file, where it appends each point that is reached to a file."""


class _tl_:
    seen = set()

    @classmethod
    def run(cls, point):
        if point not in cls.seen:
            import os

            cls.seen.add(point)
            file = os.open("HITS_FILE", os.O_WRONLY | os.O_APPEND)
            os.write(file, b"%d\n" % point)
            os.close(file)

    @classmethod
    def test(cls, point, value):
        cls.run(point if value else point + 1)
        return value
