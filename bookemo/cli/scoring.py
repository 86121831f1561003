"""`bookemo score`."""

from pathlib import Path
from typing import Annotated

import typer

from bookemo.cli.options import EncodingOption, LexiconOption, MapOption
from bookemo.cli.output import print_line


def score(
    file: Annotated[
        Path, typer.Argument(help="A table of texts, or a .txt with one on each line.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The Parquet file to write.")],
    mapping: MapOption = None,
    encoding: EncodingOption = None,
    lexicon: LexiconOption = None,
) -> None:
    """Score a file's texts, one row for each in order, with no lake and no Prefect."""
    from bookemo.scoring.lexicon import read_lexicon
    from bookemo.scoring.score_file import score_file
    from bookemo.scoring.startup import import_nltk_lightly
    from bookemo.settings import load_settings
    from bookemo.sources.mapping import ImportOptions, parse_mapping

    import_nltk_lightly()
    settings = load_settings(lexicon=lexicon)
    options = ImportOptions(mapping=parse_mapping(mapping or []), encoding=encoding)
    entries = read_lexicon(settings.lexicon) if settings.lexicon else None
    written, scored = score_file(file, out, options, entries, settings.workers)
    print_line(f"Wrote {written:,} rows to {out}; {scored:,} had English text to score.")
