"""Keep text from being run as a formula when a CSV is opened in a spreadsheet."""

import re

_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")


def escape_cell(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def unescape_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell
