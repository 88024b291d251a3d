"""Medals and MMR. The bands are community figures, not Valve's."""

import bisect
import re

from gazehouse.errors import UserError

MEDALS = ("Herald", "Guardian", "Crusader", "Archon", "Legend", "Ancient", "Divine", "Immortal")
LOWEST_MMR = (0, 770, 1540, 2310, 3080, 3850, 4620, 5620)
_STARS = ("i", "ii", "iii", "iv", "v")


def rank_level(mmr: float) -> int:
    """From 1 (Herald) to 8 (Immortal)."""
    return max(1, bisect.bisect_right(LOWEST_MMR, mmr))


def medal_mmr(text: str) -> int:
    """The middle of a medal's band, or of one star's.

    >>> medal_mmr("Herald"), medal_mmr("divine 3"), medal_mmr("Legend V")
    (385, 5120, 3773)
    """
    match = re.fullmatch(
        r"([a-z]+?)[\s\[(_-]*(?:\b|(?=\d))([1-5]|i{1,3}|iv|v)?[\s\])★*]*(?:stars?)?", text.lower()
    )
    if text.lower().startswith("immortal"):
        raise UserError(
            "Immortal has no upper bound, so it gives no MMR; put the player's MMR in the mmr column"
        )
    if not match or match[1].title() not in MEDALS:
        raise UserError(f"{text!r} is not a medal; write it like Archon or Divine 3")
    index = MEDALS.index(match[1].title())
    low, high = LOWEST_MMR[index : index + 2]
    star = 3 if not match[2] else int(match[2]) if match[2].isdigit() else _STARS.index(match[2]) + 1
    return round(low + (high - low) * (star - 0.5) / 5)
