"""Copy-number HMMs for tumour arrays: HMMCNA and GPHMM, as published and robust.

This is the package's one hand-written module. Names load on first use, which keeps the import quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.2.0"

_HOMES = {
    "InputError": "core.basics",
    "estimate_sigma": "core.noise",
    "read_counts": "io.counts",
    "iter_counts": "io.counts",
    "load_dataset": "io.datasets",
    "load_genes": "io.genes",
    "genes_in": "io.genes",
    "cancer_genes": "io.genes",
    "enrichment": "io.genes",
    "read_snp": "io.read",
    "iter_snp": "io.read",
    "read_ratios": "io.read",
    "read_segments": "io.segments",
    "build_tree": "phylo.tree",
    "fit_hmmcna": "hmmcna.fit",
    "HmmcnaModel": "hmmcna.published",
    "unmix": "hmmcna.unmixing",
    "fit_gphmm": "gphmm.fit",
    "GphmmModel": "gphmm.published_fit",
    "RobustGphmm": "gphmm.robust",
    "arm_calls": "cohort.arms",
    "copy_number_at": "cohort.genes",
    "gene_calls": "cohort.genes",
    "cohort_qc": "cohort.quality",
    "load_results": "cohort.results",
    "sample_scores": "cohort.scores",
    "simulate_array": "simulate.arrays",
    "plot_surface": "figures.arrays",
    "plot": "figures.dispatch",
    "call_files": "workflow.cohort",
    "summarise_files": "workflow.conclusions",
    "workers": "workflow.jobs",
    "fit_patient": "workflow.patient",
    "tree_files": "workflow.phylogeny",
}
__all__ = list(_HOMES)

if TYPE_CHECKING:  # for editors and type checkers
    from .core.basics import InputError as InputError
    from .core.noise import estimate_sigma as estimate_sigma
    from .io.counts import read_counts as read_counts
    from .io.counts import iter_counts as iter_counts
    from .io.datasets import load_dataset as load_dataset
    from .io.genes import load_genes as load_genes
    from .io.genes import genes_in as genes_in
    from .io.genes import cancer_genes as cancer_genes
    from .io.genes import enrichment as enrichment
    from .io.read import read_snp as read_snp
    from .io.read import iter_snp as iter_snp
    from .io.read import read_ratios as read_ratios
    from .io.segments import read_segments as read_segments
    from .phylo.tree import build_tree as build_tree
    from .hmmcna.fit import fit_hmmcna as fit_hmmcna
    from .hmmcna.published import HmmcnaModel as HmmcnaModel
    from .hmmcna.unmixing import unmix as unmix
    from .gphmm.fit import fit_gphmm as fit_gphmm
    from .gphmm.published_fit import GphmmModel as GphmmModel
    from .gphmm.robust import RobustGphmm as RobustGphmm
    from .cohort.arms import arm_calls as arm_calls
    from .cohort.genes import copy_number_at as copy_number_at
    from .cohort.genes import gene_calls as gene_calls
    from .cohort.quality import cohort_qc as cohort_qc
    from .cohort.results import load_results as load_results
    from .cohort.scores import sample_scores as sample_scores
    from .simulate.arrays import simulate_array as simulate_array
    from .figures.arrays import plot_surface as plot_surface
    from .figures.dispatch import plot as plot
    from .workflow.cohort import call_files as call_files
    from .workflow.conclusions import summarise_files as summarise_files
    from .workflow.jobs import workers as workers
    from .workflow.patient import fit_patient as fit_patient
    from .workflow.phylogeny import tree_files as tree_files
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)

    def __dir__() -> list[str]:
        return __all__
