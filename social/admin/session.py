"""What a page asks before it sends a form, and where signing in from a second tab ends."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import ensure_csrf_cookie

from social.admin.site import site


@ensure_csrf_cookie
def session(request: HttpRequest) -> HttpResponse:
    if request.method == "HEAD":
        return HttpResponse(status=204)
    return site.render(request, "desk/session.html", "You are signed in")
