"""Rounding that gives the same rows on every run."""

import polars as pl


def steadily_rounded(values: pl.Expr, decimals: int) -> pl.Expr:
    """Sums run in parallel, in no fixed order, and a rerun must give the very same rows.

    A mean of decimals can lie exactly between two roundings, where its last bit would decide; hence the nudge.
    """
    return (values + 10.0 ** -(decimals + 4) / 3).round(decimals) + 0.0
