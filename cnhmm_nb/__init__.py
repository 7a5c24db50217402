"""Copy-number HMMs for tumour arrays: HMMCNA and GPHMM, as published and robust.

This is the package's one hand-written module. Names load on first use, which keeps the import quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.2.0"

_HOMES = {
    "InputError": "core.basics",
    "estimate_sigma": "core.noise",
    "load_dataset": "io.datasets",
    "read_snp": "io.read",
    "iter_snp": "io.read",
    "read_ratios": "io.read",
    "load_genes": "io.genes",
    "genes_in": "io.genes",
    "cancer_genes": "io.genes",
    "enrichment": "io.genes",
    "build_tree": "phylo.tree",
    "HmmcnaModel": "hmmcna.model",
    "fit_hmmcna": "hmmcna.fit",
    "unmix": "hmmcna.unmixing",
    "GphmmModel": "gphmm.model",
    "fit_gphmm": "gphmm.fit",
    "cohort_qc": "gphmm.cohort",
    "copy_number_at": "gphmm.cohort",
    "simulate_array": "simulate.arrays",
    "plot": "figures.dispatch",
    "plot_surface": "figures.arrays",
    "workers": "workflow.jobs",
    "fit_patient": "workflow.patient",
    "call_files": "workflow.cohort",
    "tree_files": "workflow.phylogeny",
}
__all__ = list(_HOMES)

if TYPE_CHECKING:  # for editors and type checkers
    from .core.basics import InputError as InputError
    from .core.noise import estimate_sigma as estimate_sigma
    from .io.datasets import load_dataset as load_dataset
    from .io.read import read_snp as read_snp
    from .io.read import iter_snp as iter_snp
    from .io.read import read_ratios as read_ratios
    from .io.genes import load_genes as load_genes
    from .io.genes import genes_in as genes_in
    from .io.genes import cancer_genes as cancer_genes
    from .io.genes import enrichment as enrichment
    from .phylo.tree import build_tree as build_tree
    from .hmmcna.model import HmmcnaModel as HmmcnaModel
    from .hmmcna.fit import fit_hmmcna as fit_hmmcna
    from .hmmcna.unmixing import unmix as unmix
    from .gphmm.model import GphmmModel as GphmmModel
    from .gphmm.fit import fit_gphmm as fit_gphmm
    from .gphmm.cohort import cohort_qc as cohort_qc
    from .gphmm.cohort import copy_number_at as copy_number_at
    from .simulate.arrays import simulate_array as simulate_array
    from .figures.dispatch import plot as plot
    from .figures.arrays import plot_surface as plot_surface
    from .workflow.jobs import workers as workers
    from .workflow.patient import fit_patient as fit_patient
    from .workflow.cohort import call_files as call_files
    from .workflow.phylogeny import tree_files as tree_files
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)

    def __dir__() -> list[str]:
        return __all__
