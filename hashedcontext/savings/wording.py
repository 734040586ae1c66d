"""Numbers and names as the screen of `savings` writes them."""

from pathlib import Path


def percent(share: float) -> str:
    """To a tenth."""
    return f"{share:z.1%}"


def counted(number: int, noun: str) -> str:
    """As "1 file" and "2 files"."""
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def printable(text: str) -> str:
    """Safe for a terminal, and with the user's home as `~`."""
    home = f"{Path.home()}/"
    if text.startswith(home):
        text = "~/" + text.removeprefix(home)
    return text if text.isprintable() else ascii(text)
