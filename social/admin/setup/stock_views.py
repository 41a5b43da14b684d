"""Django's form and delete views without their transaction. The admin's only use of Django's private names.

The workflow opens its own transactions: after a setting changes it judges each waiting draft again, in a
short one each. A single long one would keep the worker from posting, and Django has no switch for it.
"""

from typing import Any

from django.http import HttpRequest, HttpResponse


def change_form(
    model_admin: Any, request: HttpRequest, object_id: Any, form_url: str, extra_context: Any
) -> HttpResponse:
    response: HttpResponse = model_admin._changeform_view(request, object_id, form_url, extra_context)
    return response


def delete(model_admin: Any, request: HttpRequest, object_id: str, extra_context: Any) -> HttpResponse:
    response: HttpResponse = model_admin._delete_view(request, object_id, extra_context)
    return response
