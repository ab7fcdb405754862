"""explore.duplicates against rensa's MinHash, both from raw texts, and its growth on templated lines.

rensa estimates the Jaccard similarity of sets of words. For sets of one size, our similarity of 0.8 is a Jaccard
similarity of 2/3, so at its usual threshold of 0.8 it has less to find.
"""

import random

import rensa
from harness import Bench, duration, timed

import termspace as ts

PERMUTATIONS, BANDS, SEED = 128, 8, 42


def deduplicator(texts):
    """Each text against the kept ones, as explore.duplicates does."""
    keeper = rensa.RMinHashDeduplicator(threshold=0.8, num_perm=PERMUTATIONS, use_lsh=True)
    kept = keeper.add_pairs((str(row), text.lower().split()) for row, text in enumerate(texts))
    return {row for row, is_kept in enumerate(kept) if not is_kept}


def batch_flags(texts):
    """Its quickest route, which samples each text's words, and flags texts without saying what they repeat."""
    words = (text.lower().split() for text in texts)
    matrix = rensa.RMinHash.digest_matrix_from_token_sets_rho(words, PERMUTATIONS, SEED)
    flags = rensa.RMinHashLSH(0.8, PERMUTATIONS, BANDS).query_duplicate_flags_matrix_one_shot(matrix)
    return {row for row, flag in enumerate(flags) if flag}


def compared(found, theirs):
    grouped = {*found.id, *found.duplicate_of}
    share = len(theirs & grouped) / len(theirs)
    assert share > 0.5
    return f"{len(found):,} duplicates; {share:.0%} of rensa's {len(theirs):,} are in our groups"


def logs(n, fields, values):
    """Lines of sixteen fixed words, and some fields that each take one of so many values."""
    draw = random.Random(0)
    fixed = " ".join(f"word{place}" for place in range(16))
    return [" ".join([fixed, *(f"f{at}v{draw.randrange(values)}" for at in range(fields))]) for _ in range(n)]


def main():
    bench = Bench(__doc__)
    passages = (
        line for text in bench.column("wiki_en") for line in text.split("\n") if len(line.split()) >= 10
    )
    for name, texts in {"tweets": bench.column("tweets_en_emoji"), "passages": list(passages)}.items():
        for peer in (deduplicator, batch_flags):
            bench.race(
                f"{len(texts):,} {name}, {peer.__name__}",
                lambda texts=texts: ts.explore.duplicates(texts),
                lambda texts=texts, peer=peer: peer(texts),
                1,
                compared,
            )
    print("\n| lines | 50,000 | 200,000 | half against half, 50,000 | 200,000 |\n|---|--:|--:|--:|--:|")
    kinds = {"copies": (0, 1), "one number": (1, 10**9), "3 fields": (3, 1000), "6 fields": (6, 1000)}
    for name, kind in kinds.items():
        if bench.wants(name):
            lines = logs(200_000, *kind)
            sides = [[lines[:n]] for n in (50_000, 200_000)] + [
                [lines[:n], lines[n : 2 * n]] for n in (25_000, 100_000)
            ]
            times = (timed(lambda texts=texts: ts.explore.duplicates(*texts), 0.5)[0] for texts in sides)
            print(f"| {name} | {' | '.join(map(duration, times))} |", flush=True)


if __name__ == "__main__":
    main()
