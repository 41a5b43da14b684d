import random

MAX_TRIES = 5
# For retries that wait in the database: no process sleeps through them, so they can span a longer outage.
SCHEDULED_FACTOR = 4


def backoff(first: float, failures: int, factor: int = 2) -> float:
    """Seconds to wait after so many failures. The jitter keeps processes from retrying in step."""
    return float(first * factor ** (failures - 1) * random.uniform(0.75, 1.25))
