"""The measurements behind docs/benchmarks.md. `python -m benchmarks` lists them."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))  # for its servers, mocks and database cluster
