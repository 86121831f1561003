"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

LakeOption = Annotated[
    str | None,
    typer.Option(
        "--lake", metavar="PATH", help="The lake; else BOOKEMO_LAKE, bookemo.toml or ./data_lake."
    ),
]
BookArgument = Annotated[str, typer.Argument(help='A title, "TITLE by AUTHOR", an ISBN or an id.')]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON and nothing else.")]
LexiconOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="An emotion lexicon in place of bookemo's.")
]
MapOption = Annotated[
    list[str] | None,
    typer.Option(
        "--map", metavar="FIELD=COLUMN", help="Which column holds a field; FIELD= leaves it out."
    ),
]
EncodingOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="For text that is not UTF-8, such as cp1252.")
]
BooksOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="The list of books; else books.txt.")
]
InboxOption = Annotated[
    Path | None, typer.Option(metavar="FOLDER", help="Files to import once; else ./inbox.")
]
SeedOption = Annotated[
    int, typer.Option(min=0, max=2**32 - 1, help="The same seed, the same result.")
]
