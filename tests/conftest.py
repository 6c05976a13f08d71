import os
import tempfile

# Before NumPy loads: test workers and the servers that they start would fight over BLAS threads.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Tests never touch the user's own saved analyses.
os.environ["REGRESS_DATA_DIR"] = (_data_dir := tempfile.TemporaryDirectory()).name

from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
