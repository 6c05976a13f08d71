import os
import re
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

# These need a browser, a server or an install, or take over a few seconds. `-m "not slow"` leaves them out.
SLOW = re.compile(
    r"""(browser|server|ui)/ | test_(installing|random_use) | export/test_(\w*scripts?|pictures)
    | tables/test_(properties|summaries|layout|cells|formats) | figures/labs | design/test_formula\.
    | diagnosis/test_(calibration|awkward_fits|envelopes|responses|policy) | store/test_(failures|room)
    | inference/test_(sentences|ridge|persistent_errors|families|agreement_with_r|properties|few_clusters)
    | library/test_notebook | cli/test_project_file""",
    re.VERBOSE,
)


def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW.match(item.nodeid.removeprefix("tests/")):
            item.add_marker("slow")
