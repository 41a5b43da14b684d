"""Every address of the desk. Only the URLconf imports this, so commands that serve no page start sooner."""

from axes.models import AccessAttempt
from django.contrib.auth.models import Group, User
from django.urls import path
from django.views.generic import RedirectView

from social.admin import (
    calendar,
    calendar_addresses,
    exports,
    feeds,
    health,
    imports,
    inbox,
    media,
    media_files,
    media_progress,
    results,
    session,
)
from social.admin.composer import live, pages
from social.admin.editorial import (
    audit_log,
    bulk,
    details,
    draft_list,
    follow_ups,
    home,
    request_list,
    review,
)
from social.admin.editorial.new_request import new_request
from social.admin.series import pages as series
from social.admin.setup import (
    account_actions,
    accounts,
    agents,
    alerts,
    client_consent,
    connect,
    money,
    rules,
    two_step,
    users,
    webhooks,
)
from social.admin.setup.ready_rules import add as add_ready_rule
from social.admin.setup.rule_reach import reach as rule_reach
from social.admin.site import Route, site
from social.models import Account, Agent, Alert, MediaUpload, PolicyRule, Price, SensitiveTerm
from social.workflow.manage.calendar_addresses import ICALENDAR_PATH
from social.workflow.manage.consent import CALLBACK_PATH

ANY_STAFF = ""
READ = "social.view_draft"
ADD = "social.add_draft"
EDIT = "social.change_draft"
APPROVE = "social.approve_draft"
MANAGE = "social.change_account"

# Under /admin/: the address, its view, its name, and the permission that it asks of signed-in staff.
site.routes = [
    Route("", home.home, "index", ANY_STAFF),
    Route("session/", session.session, "session", ANY_STAFF),
    Route("review/", review.review, "review", APPROVE),
    Route("calendar/", calendar.page, "calendar", READ),
    Route("calendar/move/", calendar.move, "calendar_move", EDIT),
    Route("calendar/addresses/", calendar_addresses.page, "calendar_addresses", READ),
    Route("calendar/addresses/<int:address_id>/revoke/", calendar_addresses.revoke, "calendar_revoke", READ),
    Route("results/", results.results, "results", "social.view_result"),
    Route("results/csv/", results.download, "results_csv", "social.view_result"),
    Route("results/<int:account_id>/slots/", results.add_slots, "results_slots", MANAGE),
    Route("inbox/", inbox.inbox, "inbox", READ),
    # Drafts
    Route("social/draft/", draft_list.draft_list, "social_draft_changelist", READ),
    Route("social/draft/<int:draft_id>/change/", details.draft_page, "social_draft_change", READ),
    Route("social/draft/<int:draft_id>/follow-up/", follow_ups.add, "draft_follow_up", ADD),
    Route("social/draft/<int:draft_id>/terms/", follow_ups.terms, "draft_terms", EDIT),
    Route("social/draft/bulk/", bulk.bulk, "draft_bulk", EDIT),
    Route("import/", imports.import_drafts, "import_drafts", ADD),
    Route("import/progress/<str:token>/", imports.import_progress, "import_progress", ADD),
    Route("export/drafts/", exports.export_drafts, "export_drafts", READ),
    # The composer
    Route("social/draft/add/", pages.add, "social_draft_add", ADD),
    Route("social/draft/<int:draft_id>/edit/", pages.edit, "draft_edit", EDIT),
    Route("composer/check/", live.check, "composer_check", EDIT),
    Route("composer/autosave/", live.autosave, "composer_autosave", EDIT),
    Route("composer/split/", live.split, "composer_split", EDIT),
    Route("composer/attach/", live.attach, "composer_attach", EDIT),
    Route("composer/library/", live.library, "composer_library", "social.view_mediafile"),
    # Series
    Route("social/series/", series.series_list, "series", READ),
    Route("social/series/add/", series.add, "series_new", ADD),
    Route("social/series/dates/", series.dates, "series_dates", EDIT),
    Route("social/series/<int:series_id>/change/", series.series_page, "series_page", READ),
    Route("social/series/<int:series_id>/edit/", series.edit, "series_edit", EDIT),
    # Media
    Route("social/mediafile/", media.media_library, "social_mediafile_changelist", "social.view_mediafile"),
    Route("social/mediafile/add/", media.add_files, "media_add", "social.add_mediafile"),
    Route("social/mediafile/progress/", media_progress.media_progress, "media_progress", READ),
    Route("social/mediafile/<str:sha256>/remove/", media.remove_file, "media_remove", "social.add_mediafile"),
    Route(
        "social/mediafile/<str:sha256>/change/",
        media.file_page,
        "social_mediafile_change",
        "social.view_mediafile",
    ),
    # Whoever may read a draft must see its media.
    Route("media/<str:sha256>/", media_files.media_file, "media_file", READ),
    Route("media/<str:sha256>/thumbnail/", media_files.media_thumbnail, "media_thumbnail", READ),
    # Requests and the audit log
    Route("social/actionrequest/add/", new_request, "new_request", ADD),
    Route(
        "social/actionrequest/",
        request_list.request_list,
        "social_actionrequest_changelist",
        "social.view_actionrequest",
    ),
    Route(
        "social/actionrequest/<int:request_id>/change/",
        details.request_page,
        "social_actionrequest_change",
        "social.view_actionrequest",
    ),
    Route("social/auditlog/", audit_log.audit_log, "social_auditlog_changelist", "social.view_auditlog"),
    Route(
        "social/auditlog/<int:entry_id>/change/",
        audit_log.audit_entry,
        "social_auditlog_change",
        "social.view_auditlog",
    ),
    Route("export/audit/", exports.export_audit, "export_audit", "social.view_auditlog"),
    # Feeds
    Route("social/feed/", feeds.feed_list, "feeds", APPROVE),
    Route("social/feed/add/", feeds.add, "feed_add", MANAGE),
    Route("social/feed/<int:feed_id>/change/", feeds.feed_page, "feed", APPROVE),
    Route("social/feed/<int:feed_id>/act/", feeds.act, "feed_act", APPROVE),
    Route("social/feed/<int:feed_id>/edit/", feeds.edit, "feed_edit", MANAGE),
    Route("social/feed/<int:feed_id>/remove/", feeds.remove, "feed_remove", MANAGE),
    # Accounts
    Route("social/account/connect/", connect.connect, "connect_account", MANAGE),
    Route("social/account/connect/finish/", connect.finish, "connect_finish", MANAGE),
    Route("social/account/<int:account_id>/disconnect/", connect.disconnect, "account_disconnect", MANAGE),
    Route("social/account/<int:account_id>/upgrade/", connect.upgrade, "account_upgrade", MANAGE),
    Route("social/account/sandbox/", account_actions.add_sandbox, "add_sandbox", MANAGE),
    Route("social/account/<int:account_id>/check/", account_actions.check, "account_check", MANAGE),
    Route("social/account/<int:account_id>/pause/", account_actions.pause, "account_pause", APPROVE),
    Route("social/account/<int:account_id>/resume/", account_actions.resume, "account_resume", APPROVE),
    Route("social/account/pause-all/", account_actions.pause_all, "pause_all", APPROVE),
    Route("social/account/resume-all/", account_actions.resume_all, "resume_all", APPROVE),
    # Other settings
    Route("social/agent/<int:agent_id>/token/", agents.issue_token, "agent_token", "social.change_agent"),
    Route(
        "social/agent/<int:agent_id>/token/revoke/",
        agents.revoke_token,
        "agent_token_revoke",
        "social.change_agent",
    ),
    Route("social/agent/connect/", client_consent.consent, "client_consent", "social.change_agent"),
    Route(
        "social/agent/<int:agent_id>/connections/<int:connection_id>/end/",
        agents.end_connection,
        "agent_connection_end",
        "social.change_agent",
    ),
    Route("social/policyrule/try/", rules.try_text, "try_text", "social.view_policyrule"),
    Route("social/policyrule/reach/", rule_reach, "rule_reach", MANAGE),
    Route("social/policyrule/ready/", add_ready_rule, "add_ready_rule", "social.add_policyrule"),
    Route("social/policyrule/<int:rule_id>/matches/", rules.rule_matches, "rule_matches", APPROVE),
    Route("social/alert/test/", alerts.send_test, "test_alert", MANAGE),
    Route("social/alert/channels/", alerts.channels, "alert_channels", MANAGE),
    Route(
        "social/alert/channels/<int:channel_id>/remove/",
        alerts.remove_channel,
        "remove_alert_channel",
        MANAGE,
    ),
    Route("social/alert/email/", alerts.save_own_address, "alert_email", MANAGE),
    Route("social/webhook/", webhooks.webhook_list, "webhooks", MANAGE),
    Route("social/webhook/<int:webhook_id>/change/", webhooks.webhook_page, "webhook", MANAGE),
    Route("social/webhook/<int:webhook_id>/test/", webhooks.send_test, "webhook_test", MANAGE),
    Route("social/webhook/<int:webhook_id>/resend/", webhooks.send_again, "webhook_resend", MANAGE),
    Route("social/webhook/<int:webhook_id>/secret/", webhooks.renew_secret, "webhook_secret", MANAGE),
    Route("social/webhook/<int:webhook_id>/remove/", webhooks.remove, "webhook_remove", MANAGE),
    Route("password_change/", users.change_own_password, "password_change", ANY_STAFF),
    Route(
        "axes/accessattempt/<int:attempt_id>/unlock/",
        users.unlock_login,
        "unlock_login",
        "axes.delete_accessattempt",
    ),
    # Two-step sign-in
    Route("login/code/", two_step.ask_code, "two_step_code", ANY_STAFF, password_is_enough=True),
    Route("login/enrol/", two_step.enrol, "two_step_enrol", ANY_STAFF, password_is_enough=True),
    Route("two-step/", two_step.own_settings, "two_step", ANY_STAFF),
    Route("two-step/codes/", two_step.recovery_codes, "recovery_codes", ANY_STAFF),
    Route("two-step/require/", two_step.require, "two_step_require", "auth.change_user"),
    Route("auth/user/<int:user_id>/reset-two-step/", two_step.reset, "two_step_reset", "auth.change_user"),
]

# Django gives each of these /admin/<app>/<model>/, with add/, <id>/change/, <id>/delete/ and <id>/history/.
# It also adds /admin/login/ and /admin/logout/.
site.register(Account, accounts.AccountAdmin)
site.register(Agent, agents.AgentAdmin)
site.register(Alert, alerts.AlertAdmin)
site.register(MediaUpload, media.MediaUploadAdmin)
site.register(PolicyRule, rules.RuleAdmin)
site.register(Price, money.PriceAdmin)
site.register(SensitiveTerm, rules.TermAdmin)
site.register(User, users.StaffAdmin)
site.register(Group, users.RoleAdmin)
site.register(AccessAttempt, users.LockoutAdmin)

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("healthz", health.healthz),
    path("metrics", health.metrics),
    path(CALLBACK_PATH.removeprefix("/"), connect.callback),
    path(ICALENDAR_PATH.removeprefix("/"), calendar_addresses.icalendar),
    path("admin/", site.urls),
]
