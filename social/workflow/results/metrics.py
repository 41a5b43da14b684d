"""How the desk is doing, in Prometheus's text format. All of it is read from rows, so any process can say."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import timedelta

from django.db.models import Count, F, Min, Sum
from django.utils import timezone
from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from social.contract.states import WAITING_TO_GO, State
from social.models import Account, Attempt, Charge, Draft, Part
from social.workflow.core.heartbeat import worker_health
from social.workflow.gateway import spend

_ACCOUNT_LABELS = ("account_id", "account", "backend")
_QUANTILES = (0.5, 0.9, 0.99, 1)
# An open attempt has no outcome yet, and an unknown one may still get another.
_FINAL_OUTCOMES = [outcome for outcome in Attempt.Outcome if outcome not in Attempt.UNSETTLED]


def exposition() -> bytes:
    return generate_latest(_Desk())


class _Desk(Collector):
    def __init__(self) -> None:
        self.now = timezone.now()
        self.accounts = list(Account.objects.filter(archived=False))

    def collect(self) -> Iterator[Metric]:
        for metrics in (self._worker, self._lateness, self._drafts, self._outcomes, self._spend):
            yield from metrics()

    def _worker(self) -> Iterator[Metric]:
        health = worker_health()
        yield GaugeMetricFamily("postdesk_worker_alive", "1 if a worker has a fresh heartbeat.", health.alive)
        seen = health.last_seen.timestamp() if health.last_seen else 0
        yield GaugeMetricFamily("postdesk_heartbeat_timestamp_seconds", "The newest heartbeat, or 0.", seen)
        paused = {account.pk: bool(account.paused_at) for account in self.accounts}
        yield self._gauge("postdesk_account_paused", "1 if the account is paused.", paused)

    def _lateness(self) -> Iterator[Metric]:
        due = Draft.objects.filter(state__in=WAITING_TO_GO, due_at__lte=self.now)
        oldest = due.values_list("account").annotate(Min("due_at"))
        overdue = {account: (self.now - due_at).total_seconds() for account, due_at in oldest}
        yield self._gauge("postdesk_overdue_seconds", "How long the oldest due draft has waited.", overdue)

        lateness = GaugeMetricFamily(
            "postdesk_lateness_seconds",
            "From due to sent, for the scheduled posts of the last 24 hours.",
            labels=["quantile"],
        )
        # A thread that was resumed has become due again since its first part went out.
        sent = Part.objects.filter(index=0, draft__immediate=False, draft__due_at__lte=F("published_at"))
        times = sent.filter(published_at__gt=self.now - timedelta(days=1))
        waits = times.values_list(F("published_at") - F("draft__due_at"), flat=True)
        seconds = sorted(wait.total_seconds() for wait in waits)
        for quantile in _QUANTILES if seconds else ():
            lateness.add_metric([str(quantile)], seconds[min(int(quantile * len(seconds)), len(seconds) - 1)])
        yield lateness

    def _drafts(self) -> Iterator[Metric]:
        drafts = GaugeMetricFamily("postdesk_drafts", "Drafts by state.", labels=[*_ACCOUNT_LABELS, "state"])
        self._add_counts(drafts, State, Draft.objects.values_list("account", "state").annotate(Count("pk")))
        yield drafts

    def _outcomes(self) -> Iterator[Metric]:
        attempts = CounterMetricFamily(
            "postdesk_attempts", "Settled requests to create a post.", labels=[*_ACCOUNT_LABELS, "outcome"]
        )
        counts = Attempt.objects.order_by().values_list("account", "outcome").annotate(Count("pk"))
        self._add_counts(attempts, _FINAL_OUTCOMES, counts)
        yield attempts

    def _spend(self) -> Iterator[Metric]:
        charges = Charge.objects.filter(account__in=self.accounts, at__gte=spend.month_start())
        spent = {account: float(usd) for account, usd in charges.values_list("account").annotate(Sum("usd"))}
        yield self._gauge("postdesk_spent_usd", "Charged in this UTC month.", spent)
        budgets = {each.pk: float(each.monthly_budget) for each in self.accounts if each.net.priced}
        yield self._gauge("postdesk_budget_usd", "The monthly budget, or 0 for none.", budgets)

    def _gauge(self, name: str, meaning: str, by_account: Mapping[int, float]) -> Metric:
        gauge = GaugeMetricFamily(name, meaning, labels=_ACCOUNT_LABELS)
        for account in self.accounts:
            gauge.add_metric(_labels(account), by_account.get(account.pk, 0))
        return gauge

    def _add_counts(
        self,
        metric: GaugeMetricFamily | CounterMetricFamily,
        kinds: Iterable[str],
        rows: Iterable[tuple[int, str, int]],
    ) -> None:
        """Zeros too, so that an alert rule sees the first failure as a rise."""
        counts = {(account, kind): count for account, kind, count in rows}
        for kind in kinds:
            for account in self.accounts:
                metric.add_metric([*_labels(account), str(kind)], counts.get((account.pk, kind), 0))


def _labels(account: Account) -> list[str]:
    return [str(account.pk), account.title, account.backend]
