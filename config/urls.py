from django.urls import path
from django.views.generic import RedirectView

from social.admin import load_pages
from social.admin.health import healthz
from social.admin.setup.connect import callback
from social.admin.site import site
from social.workflow.accounts.consent import CALLBACK_PATH

load_pages()

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("healthz", healthz),
    path(CALLBACK_PATH.removeprefix("/"), callback),
    path("admin/", site.urls),
]
