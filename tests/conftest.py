"""Hypothesis profiles: "quick" is seeded; `--hypothesis-profile long` searches afresh."""

import os

# Tests run side by side on small inputs, where BLAS threads only get in each other's way.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from hypothesis import HealthCheck, Phase, settings

patient = {"deadline": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=25, derandomize=True, database=None, **patient)
settings.register_profile("long", max_examples=500, derandomize=False, **patient)
settings.register_profile("mutation", settings.get_profile("quick"), phases=[Phase.generate])
settings.load_profile("quick")
