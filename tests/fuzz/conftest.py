import signal

import pytest
from hypothesis import HealthCheck, given, settings

QUICK, THOROUGH = 60, 5_000
RUNAWAY_SECONDS = 10


@pytest.fixture(params=[QUICK, pytest.param(THOROUGH, marks=pytest.mark.full)], ids=["quick", "thorough"])
def for_all(request):
    """Runs the function that it decorates on seeded examples of these strategies."""
    seeded = settings(
        max_examples=request.param,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    return lambda *strategies: lambda check: seeded(given(*strategies)(check))()


@pytest.fixture
def no_runaway():
    """A cap on processor time, which a busy machine does not use up. What is quadratic here needs many minutes."""
    earlier = signal.signal(signal.SIGVTALRM, lambda *_: pytest.fail("it ran away"))
    signal.setitimer(signal.ITIMER_VIRTUAL, RUNAWAY_SECONDS)
    yield
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    signal.signal(signal.SIGVTALRM, earlier)
