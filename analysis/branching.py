from analysis.crossovers import figures

__all__ = ["figures"]
