"""What most notebooks would each spend a second on. It is done once, in the process from which they are forked.

The package itself is left out, so that each notebook must import what it needs.
"""

import gc
from importlib import import_module
from io import BytesIO

import numba
import numpy as np
from matplotlib.figure import Figure

LIBRARIES = """
execnb.shell jinja2 loky matplotlib.pyplot matplotlib_inline.backend_inline nbdev.clean pandas pooch
pyarrow.csv scipy.special scipy.stats seaborn
"""
for library in LIBRARIES.split():
    import_module(library)
numba.njit(lambda values: values[0])(np.ones(1))  # numba loads most of itself at its first call
Figure().add_subplot().figure.savefig(BytesIO())  # and matplotlib its fonts
gc.freeze()
