from dataclasses import dataclass, field, fields

# In a shorter run, a few posts that staff had to settle would decide the share.
ENOUGH_FOR_A_SHARE = 50


def _count(label):
    return field(default=0, metadata={"label": label})


@dataclass
class Counts:
    seconds: int = _count("seconds")
    approved: int = _count("approved drafts")
    threads: int = _count("  of which threads")
    pictures_and_polls: int = _count("  of which with a picture or a poll")
    never_approved: int = _count("drafts unsubmitted, pending, rejected, cancelled or edited after approval")
    raced: int = _count("further approved drafts edited while next in line")
    immediate: int = _count("posts asked for through run_mcp, half of them with a key")
    calls: int = _count("calls to the server")
    faults: int = _count("  of which faulted")
    late: int = _count("  of which posts that arrived after their sender had given up")
    outages: int = _count("outages")
    look_alikes: int = _count("look-alike posts made by hand")
    clock_offset: int = _count("seconds by which the server's clock is ahead of ours")
    kills_wanted: int = _count("SIGKILLs asked for")
    kills: int = _count("SIGKILLs made")
    cluster_kills: int = _count("  of which of a whole cluster")
    freezes: int = _count("SIGSTOPs")
    restores: int = _count("restores")
    posts: int = _count("posts stored by the server")
    deleted: int = _count("  deleted by hand, while in doubt or just before a late request")
    unanswered: int = _count("  stored, but the id was never learned, or was lost in the restore")
    adopted: int = _count("  of those, adopted with no person involved")
    marked: int = _count("parts that staff marked published")
    sent_again: int = _count("parts that staff sent again")
    resumed: int = _count("held or failed drafts that staff resumed")
    cancelled: int = _count("drafts that staff cancelled, because the owner had deleted the post")
    repeats_cancelled: int = _count("drafts that staff cancelled, because they would repeat a post")
    left_for_a_writer: int = _count("Bluesky: left to staff, because someone wrote to the account by hand")
    left_for_the_restore: int = _count("Bluesky: left to staff, because of a write that the restore forgot")
    held_for_money: int = _count("drafts held because the small budget was spent")
    budget_raises: int = _count("times that staff raised it, because Resume asked them to")
    duplicates: int = _count("DUPLICATES")
    revived: int = _count("  of which deleted posts that came back")
    lost: int = _count("APPROVED POSTS THAT NEVER WENT OUT")
    left_to_staff: int = _count("BLUESKY: LEFT TO STAFF WITH NO OTHER WRITER")
    unapproved: int = _count("UNAPPROVED POSTS")
    stuck: int = _count("DRAFTS STUCK OR UNEXPLAINED")
    wrong: int = _count("POSTS WRONGLY ADOPTED, OR PARTS WITH A WRONG ID OR PARENT")
    overspent_cents: int = _count("CENTS SPENT PAST THE BUDGET AND THE ALLOWANCE FOR LOOKING")
    calls_left: bool = False
    deletes_wanted: bool = False
    stuck_drafts: list[str] = field(default_factory=list)

    def failures(self):
        checks = {
            "duplicates": self.duplicates,
            "lost posts": self.lost,
            "left to staff": self.left_to_staff,
            "unapproved posts": self.unapproved,
            "stuck drafts": self.stuck,
            "wrong ids": self.wrong,
            "overspent": self.overspent_cents,
            "under 80% adopted": self.unanswered >= ENOUGH_FOR_A_SHARE
            and self.adopted < 0.8 * self.unanswered,
            "nothing adopted": not self.adopted,
            "no delete or late request": self.deletes_wanted and not (self.deleted and self.late),
            "the agent did not finish": self.calls_left,
            "too few kills": self.kills < self.kills_wanted,
            "no outage, freeze, look-alike or restore": not (
                self.outages and self.freezes and self.look_alikes and self.restores
            ),
        }
        return [name for name, failed in checks.items() if failed]

    def __str__(self):
        rows = [
            f"{getattr(self, each.name):>7,}  {each.metadata['label']}"
            for each in fields(self)
            if each.metadata
        ]
        return "\n".join(
            [
                *rows,
                *self.stuck_drafts,
                f"FAILED: {', '.join(self.failures())}" if self.failures() else "Passed",
            ]
        )
