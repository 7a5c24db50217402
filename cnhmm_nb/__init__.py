"""Copy-number HMMs for tumour arrays: HMMCNA and GPHMM, as published and robust.

This is the package's one hand-written module. Names load on first use, which keeps the import quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

_HOMES = {
    "InputError": "core.errors",
    "estimate_sigma": "core.noise",
    "load_dataset": "io.datasets",
    "read_snp": "io.read",
    "read_ratios": "io.read",
    "build_tree": "phylo.tree",
    "fit_hmmcna": "hmmcna.fit",
    "unmix": "hmmcna.unmixing",
    "fit_gphmm": "gphmm.fit",
    "plot": "figures.dispatch",
}
__all__ = list(_HOMES)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)

    def __dir__() -> list[str]:
        return __all__
