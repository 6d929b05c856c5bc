"""The quick part of `make calibrate`: enough studies to catch a test that always fires, or never."""

import sys

import harness
import pytest

sys.path.append(str(harness.SOURCE / "tests/calibrate"))
from calibration import Rate, experiments, run_study, tally


@pytest.mark.parametrize("planted", [False, True], ids=["no effect", "planted"])
@pytest.mark.parametrize("experiment", experiments(), ids=lambda experiment: experiment.name)
def test_p_values_and_intervals_are_mostly_right(experiment, planted):
    studies = 1 if harness.SANITIZED else experiment.quick_studies
    shares = tally(run_study(experiment, experiment.sizes[0], planted, seed) for seed in range(studies))
    assert shares
    for (measure, rate), share in shares.items():
        wrong = share if rate is Rate.ALARM else 1 - share
        assert wrong <= 0.5 or harness.SANITIZED, (measure, rate)
