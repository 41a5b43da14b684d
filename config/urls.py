from django.urls import path
from django.views.generic import RedirectView

from social.admin import load_pages
from social.admin.health import healthz
from social.admin.site import site

load_pages()

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("healthz", healthz),
    path("admin/", site.urls),
]
