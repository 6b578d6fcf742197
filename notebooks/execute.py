"""Execute notebooks in place: those named on the command line, or else all in this folder.

`jupyter execute --inplace` would stamp every cell with the time, and has no switch against it.
"""

import sys
from pathlib import Path

import nbformat
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient


def executed(path: Path) -> nbformat.NotebookNode:
    notebook = nbformat.read(path, as_version=4)
    # With no folder of kernels to search, the only kernel is that of the running interpreter.
    kernels = KernelSpecManager(kernel_dirs=[])
    manager = AsyncKernelManager(kernel_spec_manager=kernels, transport_encryption="auto")
    client = NotebookClient(
        notebook, km=manager, timeout=900, record_timing=False, coalesce_streams=True
    )
    return client.execute(cleanup_kc=True)


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:] or sorted(Path(__file__).parent.glob("*.ipynb"))):
        print(path.name, flush=True)
        nbformat.write(executed(path), path)
