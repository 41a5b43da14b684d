import random

MAX_TRIES = 5


def backoff(first: float, failures: int, factor: int = 2) -> float:
    """Seconds to wait after so many failures. The jitter keeps processes from retrying in step."""
    return float(first * factor ** (failures - 1) * random.uniform(0.75, 1.25))
