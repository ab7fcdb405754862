"""One web page about a column of texts, which holds all that it needs."""

from termspace.report.writing import Summary, write_report

__all__ = ["Summary", "write_report"]
