"""Draw docs/speed.svg from the first table of docs/benchmarks.md."""

import re
from pathlib import Path

import matplotlib.pyplot as plt

DOCS = Path(__file__).parent.parent / "docs"
TIMED_ROW = re.compile(r"^\| (.+?) \| [\d.]+ [mµ]?s \| [\d.]+ [mµ]?s \| ([\d.]+)× ", re.MULTILINE)


def main():
    first_section = re.split("\n##+ ", (DOCS / "benchmarks.md").read_text("utf-8"))[1]
    names, ratios = zip(
        *((name, float(ratio)) for name, ratio in TIMED_ROW.findall(first_section)), strict=True
    )
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "speed", "font.size": 9})
    figure, ax = plt.subplots(figsize=(7.5, 0.27 * len(names) + 0.6), layout="constrained")
    ax.bar_label(ax.barh(names, ratios, color="#2a6f97"), fmt="%.1f×", padding=3)
    ax.set_title("Times as fast as scikit-learn's TfidfVectorizer, on two cores", loc="left", fontsize=10)
    ax.invert_yaxis()
    ax.margins(x=0.08, y=0.02)
    ax.spines[["top", "right"]].set_visible(False)
    figure.savefig(DOCS / "speed.svg", metadata={"Date": None})


if __name__ == "__main__":
    main()
