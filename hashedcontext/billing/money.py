"""Dollars as text."""


def money(dollars: float, largest: float | None = None) -> str:
    """To the cent, or to four decimals for an amount under ten cents.

    In a column, pass its `largest` amount, so that every row has the same decimals.
    """
    size = abs(dollars) if largest is None else largest
    digits = 4 if 0 < size < 0.1 else 2
    sign = "-" if round(dollars, digits) < 0 else ""
    return f"{sign}${abs(dollars):,.{digits}f}"
