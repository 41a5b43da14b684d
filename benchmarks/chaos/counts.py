from dataclasses import dataclass, field, fields


def _count(label):
    return field(default=0, metadata={"label": label})


@dataclass
class Counts:
    seconds: int = _count("seconds")
    approved: int = _count("approved drafts")
    threads: int = _count("  of which threads")
    never_approved: int = _count("drafts pending, rejected, cancelled or edited after approval")
    raced: int = _count("further approved drafts edited while next in line")
    calls: int = _count("calls to X")
    faults: int = _count("  of which faulted")
    kills_wanted: int = _count("SIGKILLs asked for")
    kills: int = _count("SIGKILLs made")
    cluster_kills: int = _count("  of which of a whole cluster")
    posts: int = _count("posts stored by X")
    unanswered: int = _count("  stored, but the sender never learned the id")
    adopted: int = _count("  of those, adopted with no person involved")
    sent_again: int = _count("parts that never reached X, and that staff sent again")
    resumed: int = _count("held or failed drafts that staff resumed")
    duplicates: int = _count("DUPLICATES")
    unapproved: int = _count("UNAPPROVED POSTS")
    stuck: int = _count("DRAFTS STUCK OR UNEXPLAINED")
    wrong: int = _count("PARTS WITH A WRONG ID OR PARENT")

    def failures(self):
        checks = {
            "duplicates": self.duplicates,
            "unapproved posts": self.unapproved,
            "stuck drafts": self.stuck,
            "wrong ids": self.wrong,
            "under 99% adopted": self.adopted < 0.99 * self.unanswered,
            "nothing to adopt": not self.unanswered,
            "too few kills": self.kills < self.kills_wanted,
        }
        return [name for name, failed in checks.items() if failed]

    def __str__(self):
        rows = [f"{getattr(self, each.name):>7,}  {each.metadata['label']}" for each in fields(self)]
        return "\n".join([*rows, f"FAILED: {', '.join(self.failures())}" if self.failures() else "Passed"])
