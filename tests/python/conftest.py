import libraries
import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "muster", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("muster")


@pytest.fixture(params=libraries.ON_CPU + libraries.ON_GPU)
def library(request):
    return libraries.load(request.param)
