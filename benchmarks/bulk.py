"""Times the largest import, the Results page with 100,000 drafts, and their export over HTTP.

Run it from the project's root: python -m benchmarks.bulk
"""

import statistics
import time

import psutil

from tests.support.processes import Installation

ROWS = 20_000
DRAFTS = 100_000

# A second connection writes all the while, as a worker would. Its longest wait is the time the lock is held.
IMPORT = f"""
    import threading, time
    from django.utils import timezone
    from social.contract.actors import system
    from social.workflow.imports.saving import import_file

    rows = (f"Post {{n}} about the launch: https://example.com/{{n}},2099-01-31 09:00" for n in range({ROWS}))
    data = "\\n".join(["text,scheduled_for", *rows]).encode()
    waits, done = [], threading.Event()

    def write():
        while not done.wait(0.02):
            start = time.monotonic()
            Account.objects.update(tier_detected_at=timezone.now())
            waits.append(time.monotonic() - start)

    writer = threading.Thread(target=write)
    writer.start()
    start = time.monotonic()
    try:
        report = import_file(system("benchmark"), data, "plan.csv")
    finally:
        done.set()
    print(f"Import of {{len(report.new):,}} rows: {{time.monotonic() - start:.1f}} s")
    print(f"Processor time: {{time.process_time():.1f}} s")
    print(f"Longest wait of another writer: {{max(waits):.2f}} s")
"""

# One account posts 100 times a day, twice the default limit, and every post has figures.
PUBLISH = f"""
    from datetime import timedelta
    from django.db import transaction
    from django.utils import timezone

    account, now = Account.objects.get(), timezone.now()
    with transaction.atomic():
        numbers = range({{first}}, {{first}} + {ROWS})
        drafts = Draft.objects.bulk_create(Draft(account=account, state="published") for _ in numbers)
        parts = Part.objects.bulk_create(
            Part(draft=draft, index=0, text="Hi", tweet_id=str(n + 1), published_at=now - timedelta(n / 100))
            for n, draft in zip(numbers, drafts)
        )
        Result.objects.bulk_create(Result(part=part, impressions=part.pk, fetched_at=now) for part in parts)
"""


def main():
    with Installation() as desk:
        server = psutil.Process(desk.serve("--no-worker").pid)
        print(desk.python(IMPORT))
        for first in range(0, DRAFTS - ROWS, ROWS):
            desk.python(PUBLISH.format(first=first))
        session = desk.sign_in()
        for days in (30, 90):
            busy = sum(server.cpu_times()[:2])
            pages = [session.get(f"{desk.url}/admin/results/?days={days}") for _ in range(9)]
            assert all("Best posts" in page.text for page in pages)
            median = statistics.median(page.elapsed.total_seconds() for page in pages)
            busy = (sum(server.cpu_times()[:2]) - busy) / len(pages)
            print(f"Results page, {days} days: {median * 1000:.0f} ms ({busy * 1000:.0f} ms of CPU)")

        before, start = server.memory_info().rss, time.monotonic()
        download = session.get(f"{desk.url}/admin/export/drafts/", stream=True)
        arrivals = [
            (time.monotonic() - start, chunk.count(b"\n"), server.memory_info().rss)
            for chunk in download.iter_content(65536)
        ]
        times, lines, memory = zip(*arrivals, strict=True)
        print(
            f"Export of {sum(lines):,} lines: first after {times[2]:.2f} s, all after {times[-1]:.1f} s, "
            f"{(max(memory) - before) / 1e6:.0f} MB more memory"
        )


if __name__ == "__main__":
    main()
