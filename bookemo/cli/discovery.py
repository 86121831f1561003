"""`similar`, `find` and `recommend`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from bookemo.cli.opening import lake_without_pandas
from bookemo.cli.options import BookArgument, JsonOption, LakeOption
from bookemo.cli.output import print_error, print_json, print_line


def _repeated(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=f"{help} May be repeated.")


TopOption = Annotated[int, typer.Option(metavar="N", min=1, help="The most answers to give.")]
LikeOption = Annotated[list[str] | None, _repeated("BOOK", "A book that you like.")]
GenreOption = Annotated[list[str] | None, _repeated("GENRE", "Only books of this genre.")]
AmongOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Only these books: one a line, a table or a library export."),
]


def similar(
    book: BookArgument,
    by: Annotated[
        str,
        typer.Option(
            metavar="MEASURE", help="blend, feelings, lexicon, genres, description or metadata."
        ),
    ] = "blend",
    genre: GenreOption = None,
    among: AmongOption = None,
    top: TopOption = 10,
    lake: LakeOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the books most like one, in feelings, genres and description."""
    with lake_without_pandas(lake) as opened:
        answers = opened.similar(
            book, by=by, genre=genre or (), among=among, top=top, on_note=_note
        )
    _print(answers, as_json=as_json)


def find(
    more: Annotated[
        list[str] | None,
        _repeated("REACTION", "A reaction such as amusement or funny; or absorption; or tone."),
    ] = None,
    less: Annotated[list[str] | None, _repeated("REACTION", "The same, to avoid.")] = None,
    like: LikeOption = None,
    genre: GenreOption = None,
    among: AmongOption = None,
    rank: Annotated[str, typer.Option(metavar="WHAT", help="books or genres.")] = "books",
    top: TopOption = 10,
    lake: LakeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Rank books or genres by reactions, absorption or the tone of their descriptions."""
    with lake_without_pandas(lake) as opened:
        answers = opened.find(
            more=more or (),
            less=less or (),
            like=like or (),
            genre=genre or (),
            among=among,
            rank=rank,
            top=top,
            on_note=_note,
        )
    _print(answers, as_json=as_json)


def recommend(
    like: LikeOption = None,
    dislike: Annotated[list[str] | None, _repeated("BOOK", "A book that you dislike.")] = None,
    reader: Annotated[
        str | None,
        typer.Option(metavar="ID", help="A reader of the lake: a reader_id, or the source's id."),
    ] = None,
    export: Annotated[
        Path | None,
        typer.Option(
            "--from", "--export", metavar="FILE", help="Your Goodreads or StoryGraph export."
        ),
    ] = None,
    genre: GenreOption = None,
    among: AmongOption = None,
    like_minded: Annotated[
        bool, typer.Option("--like-minded", help="List the readers who feel alike, not books.")
    ] = False,
    top: TopOption = 10,
    lake: LakeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Recommend the next book, or find like-minded readers."""
    with lake_without_pandas(lake) as opened:
        answers = opened.recommend(
            like=like or (),
            dislike=dislike or (),
            reader=reader,
            export=export,
            genre=genre or (),
            among=among,
            like_minded=like_minded,
            top=top,
            on_note=_note,
        )
    _print(answers, as_json=as_json)


def _note(text: str) -> None:
    print_error(_one_line(text), "Note")


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _print(answers: list[dict[str, Any]], *, as_json: bool) -> None:
    from bookemo.discovery.naming import Book

    if as_json:
        print_json(answers)
        return
    if not answers:
        print_line("Nothing in the lake fits all of that.")
    for rank, answer in enumerate(answers, 1):
        name = answer.get("genre") or answer.get("reader_id")
        if "book_id" in answer:
            name = Book(answer["book_id"], answer["title"], answer["authors"])
        print_line(f"{rank:>2}. {_one_line(str(name))}  {answer['score']:z.2f}")
        for reason in answer["reasons"]:
            print_line(f"      {_one_line(reason)}")
