"""For a public URL with https, where a proxy ends TLS and speaks plain HTTP to us."""

from django.http import HttpRequest
from django.utils.deprecation import MiddlewareMixin


class AssumeHttps(MiddlewareMixin):
    """Only a request that the proxy marks as http is redirected, so a silent proxy causes no loop."""

    def process_request(self, request: HttpRequest) -> None:
        request.META.setdefault("HTTP_X_FORWARDED_PROTO", "https")
