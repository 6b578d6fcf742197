"""The environment of a process that runs chunks. It must be set before numpy is imported."""

ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")}
