"""Studies: data, settings and a result, kept as one file. docs/saving.md describes the format."""

from explorer.study.file import REFITTED, SUFFIX, Study, is_study, open_study, write_study

__all__ = ["REFITTED", "SUFFIX", "Study", "is_study", "open_study", "write_study"]
