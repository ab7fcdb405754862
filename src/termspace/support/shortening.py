"""Shortening users' text for a table, a label or a message."""

#: The code points read for each character shown, which leaves room for spaces, accents and joined emoji.
_READ_AHEAD = 12


def shortened(text: str, length: int, *, mark: str = "…", keep_end: bool = False) -> str:
    """The text on one line of at most `length` characters, with a `mark` where it is cut.

    A letter keeps its accents and an emoji its parts, and the cut falls between words if that loses little.
    `keep_end` cuts out the middle instead, for paths and labels that may differ at either end.
    """
    read = text if keep_end else text[: _READ_AHEAD * length]
    line, is_whole = " ".join(read.split()), len(read) == len(text)
    if is_whole and len(line) <= length:
        return line
    import regex  # Slow to import, and `termspace --help` loads this module.

    characters, room = regex.findall(r"\X", line), length - len(mark)
    if is_whole and len(characters) <= length:
        return line
    if keep_end:
        return "".join([*characters[: room - room // 2], mark, *characters[len(characters) - room // 2 :]])
    words = "".join(characters[: room + 1]).rpartition(" ")[0]
    start = "".join(characters[:room])
    return (words if len(characters) > room and len(words) > 0.8 * len(start) else start) + mark
