"""`python -m tests.benchmarks [NAME...]` runs benchmarks and saves their tables in `data/benchmarks/`."""

import sys
from importlib import import_module

from tests.notebooks import ROOT

BENCHMARKS = [
    "twin_examples",
    "peer_speed",
    "reader_speed",
    "budgets",
    "scaling",
    "gphmm_accuracy",
    "hmmcna_accuracy",
    "patient_peers",
    "patients",
    "ascat_accuracy",
    "real_karyotypes",
    "command_speed",
]

if __name__ == "__main__":
    for benchmark in sys.argv[1:] or BENCHMARKS:
        for name, table in import_module(f"tests.benchmarks.{benchmark}").run():
            table.to_csv(ROOT / "data" / "benchmarks" / f"{name}.csv", index=False, float_format="%.5g")
            print(f"{name}\n{table.tail(40).to_string(index=False)}\n", flush=True)
