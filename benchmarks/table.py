from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    what: str
    measured: str
    target: str
    met: bool
    baseline: str = ""

    def __str__(self):
        cells = (self.what, self.measured, self.target, "met" if self.met else "MISSED", self.baseline)
        return f"| {' | '.join(cells)} |"


HEADER = "| What | Measured | Target | Result | Baseline in the same run |\n|---|---|---|---|---|"


def percentile(values, share):
    ordered = sorted(values)
    return ordered[min(int(share * len(ordered)), len(ordered) - 1)]
