"""Short names for labels, which stay as distinct as the labels are."""

from os.path import commonprefix

from termspace.support.shortening import shortened


def short_names(names: list[str], length: int) -> list[str]:
    """Names that would be cut to the same words lose some of their shared beginning instead."""
    short = [shortened(name, length) for name in names]
    alike: dict[str, list[int]] = {}
    for place, name in enumerate(short):
        alike.setdefault(name, []).append(place)
    for places in (places for places in alike.values() if len(places) > 1):
        shared = commonprefix([names[place] for place in places])  # noqa: RUF071
        # Back to the start of the word that differs, if that is near.
        start = space + 1 if len(shared) - (space := shared.rfind(" ")) < length // 3 else len(shared) - 2
        ends = [names[place][max(start, 0) :] for place in places]
        if start > length // 3 >= 3:
            head = shortened(shared, length // 3)
            ends = [f"{head} {end}" for end in short_names(ends, length - length // 3 - 1)]
        else:  # They are too short to lose anything.
            ends = [names[place] for place in places]
        for place, name in zip(places, ends, strict=True):
            short[place] = name
    return short
