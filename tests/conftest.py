import os
import shutil
import tempfile

os.environ.update(CNHMM_QUICK="1", CNHMM_OFFLINE="1", OPENBLAS_NUM_THREADS="1")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each of 200 processes compiles the package anew

import pytest
from hypothesis import settings

from cnhmm_nb.io.datasets import DataUnavailable, load_dataset

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    if not hasattr(config, "workerinput"):  # parallel workers inherit the folder
        os.environ["CNHMM_RESULTS"] = folder = tempfile.mkdtemp()
        config.add_cleanup(lambda: shutil.rmtree(folder))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CNHMM_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"No skip is allowed here: {report.longrepr}"
    return report


@pytest.fixture
def real():
    """`load_dataset`, but the test is skipped if the data are not on this machine."""

    def load(name):
        try:
            return load_dataset(name)
        except DataUnavailable as error:
            pytest.skip(str(error))

    return load
