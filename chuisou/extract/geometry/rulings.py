"""The horizontal and vertical lines of a page."""

from heapq import nlargest
from typing import NamedTuple

SNAP = 2.5
"""In points. Lines this close are one line, and ends this close meet."""
SHORTEST = 5

_MOST_RULINGS = 1000  # It bounds the work on an engineering drawing. No table needs as many.


class Ruling(NamedTuple):
    """A line at `position` on one axis, which runs from `start` to `end` on the other."""

    position: float
    start: float
    end: float


class Rulings(NamedTuple):
    """Each list is sorted. Pieces of one line are joined, and share its position exactly."""

    horizontal: list[Ruling]
    vertical: list[Ruling]

    @classmethod
    def of(cls, horizontal: list[Ruling], vertical: list[Ruling]) -> "Rulings":
        return cls(_joined(horizontal), _joined(vertical))


def _joined(pieces: list[Ruling]) -> list[Ruling]:
    """Word draws a border for each cell, and a dashed line may come dash by dash."""
    tracks: list[list[Ruling]] = []
    for piece in sorted(pieces):
        if not tracks or piece.position - tracks[-1][0].position > SNAP:
            tracks.append([])
        tracks[-1].append(piece)
    joined = []
    for track in tracks:
        position = (track[0].position + track[-1].position) / 2
        spans = sorted((piece.start, piece.end) for piece in track)
        start, end = spans[0]
        for next_start, next_end in spans:
            if next_start > end + SNAP:
                joined.append(Ruling(position, start, end))
                start = next_start
            end = max(end, next_end)
        joined.append(Ruling(position, start, end))
    long = (ruling for ruling in joined if ruling.end - ruling.start >= SHORTEST)
    return sorted(nlargest(_MOST_RULINGS, long, key=lambda ruling: ruling.end - ruling.start))
