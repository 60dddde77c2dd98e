"""Real files that are kept outside the project. Tests that need them skip without them."""

import os
from pathlib import Path

import pytest

SHARED = Path(os.environ.get("WBFPOINTS_SHARED") or Path(__file__).resolve().parents[2] / "shared")
SAMPLES = SHARED / "samples"
EXAMPLES = Path(__file__).parent / "examples"

needs_samples = pytest.mark.skipif(not SAMPLES.is_dir(), reason=f"no sample files in {SAMPLES}")
