"""X's refusals, ready for `x.fail`. Those that name a time or an id are functions.

X documents few of these bodies; the rest follow what developers have reported.
Add `.after_storing()` for an error that X gives although it did act.
"""

import time

from .faults import Answer

PROBLEMS = "https://api.x.com/2/problems/"
OLD_PROBLEMS = "https://api.twitter.com/2/problems/"


def problem(status, title, detail, slug=None, *, base=PROBLEMS, **extra):
    kind = base + slug if slug else "about:blank"
    return Answer(status, {"title": title, "detail": detail, "type": kind, "status": status, **extra})


def forbidden(detail, slug=None, **extra):
    return problem(403, "Forbidden", detail, slug, **extra)


def legacy(status, code, message):
    return Answer(status, {"errors": [{"code": code, "message": message}]})


def oauth_error(error, description, status=400):
    return Answer(status, {"error": error, "error_description": description})


def invalid_request(message, parameters=None):
    body = {
        "errors": [{"parameters": parameters or {}, "message": message}],
        "title": "Invalid Request",
        "detail": "One or more parameters to your request was invalid.",
        "type": OLD_PROBLEMS + "invalid-request",
    }
    return Answer(400, body)


# 200 with `errors`
MISSES = {
    "resource-not-found": ("Not Found Error", "Could not find {kind} with {parameter}: [{value}]."),
    "not-authorized-for-resource": (
        "Authorization Error",
        "Sorry, you are not authorized to see the {kind} with {parameter}: [{value}].",
    ),
    "resource-unavailable": ("Forbidden", "User has been suspended: [{value}]."),
    "not-authorized-for-field": (
        "Field Authorization Error",
        "Sorry, you are not authorized to access 'non_public_metrics' on the {kind} with id: [{value}].",
    ),
}


def miss(value, kind="tweet", parameter="id", slug="resource-not-found"):
    """One entry of `errors`."""
    title, detail = MISSES[slug]
    return {
        "value": value,
        "detail": detail.format(kind=kind, parameter=parameter, value=value),
        "title": title,
        "resource_type": kind,
        "parameter": parameter,
        "resource_id": value,
        "type": OLD_PROBLEMS + slug,
    }


def only_errors(value, kind="tweet", parameter="id", slug="resource-not-found"):
    return Answer(200, {"errors": [miss(value, kind, parameter, slug)]})


RESOURCE_NOT_FOUND = only_errors("20")
NOT_AUTHORIZED_FOR_RESOURCE = only_errors("20", slug="not-authorized-for-resource")
RESOURCE_UNAVAILABLE = only_errors("20", "user", slug="resource-unavailable")
NOT_AUTHORIZED_FOR_FIELD = only_errors("20", slug="not-authorized-for-field")

# 400
INVALID_MEDIA_IDS = invalid_request("Your media IDs are invalid.")
ONLY_ONE_ATTACHMENT = invalid_request(
    "You can only provide one of `poll`, `quote_tweet_id`, `media`, `card_uri`, `direct_message_deep_link`"
)
TEXT_TOO_LONG = invalid_request("Your Tweet text is too long.")
INVALID_URL = invalid_request("The Tweet contains an invalid URL.")
REFRESH_TOKEN_INVALID = oauth_error("invalid_request", "Value passed for the token was invalid.")
INVALID_GRANT = oauth_error("invalid_grant", "The refresh token is invalid, expired or revoked.")
CODE_INVALID = oauth_error("invalid_request", "Value passed for the authorization code was invalid.")
INVALID_CLIENT = oauth_error("invalid_client", "Value passed for the client id was invalid.")
UNAUTHORIZED_CLIENT = oauth_error("unauthorized_client", "Missing valid authorization header")

# 401
UNAUTHORIZED = problem(401, "Unauthorized", "Unauthorized")
LEGACY_NOT_AUTHENTICATED = legacy(401, 32, "Could not authenticate you.")
LEGACY_TOKEN_EXPIRED = legacy(401, 89, "Invalid or expired token.")
LEGACY_BARE = Answer(401, {"code": 89, "message": "Invalid or expired token."})

# Billing
CREDITS_DEPLETED = problem(402, "Payment Required", "credits depleted", "credits-depleted")
CREDITS_DEPLETED_OLD = problem(
    402,
    "CreditsDepleted",
    "Your enrolled account [1] does not have any credits to fulfill this request.",
    "credits",
    base=OLD_PROBLEMS,
)


def spend_cap(reset_date):
    detail = f"Your enrolled account [1] has reached its spend cap. Requests are blocked until {reset_date}."
    return problem(403, "SpendCapReached", detail, "credits", base=OLD_PROBLEMS, reset_date=reset_date)


SPEND_CAP = spend_cap("2099-01-01")

# 403: the content
DUPLICATE = forbidden("You are not allowed to create a Tweet with duplicate content.")
REPLY_RESTRICTED = problem(
    403,
    "Authorization Error",
    "You can only reply to or quote posts where you are mentioned or are the author.",
    "not-authorized-for-resource",
)
REPLY_RESTRICTED_OLD = forbidden(
    "Reply to this conversation is not allowed because you have not been mentioned or otherwise engaged "
    "by the author of the post you are replying to."
)
MENTIONS_NOT_ALLOWED = forbidden("Creating posts with @mentions is not allowed for your access level.")
TOO_MANY_CASHTAGS = forbidden("Posts are limited to a maximum of one cashtag ($SYMBOL).")
CRYPTO_ADDRESS = forbidden("Crypto addresses are prohibited for the first 7 days after authentication.")
VIDEO_TOO_LONG = forbidden("This user is not allowed to post a video longer than 2 minutes.")
NOT_VISIBLE = forbidden("You attempted to reply to a Tweet that is deleted or not visible to you.")
NOT_PERMITTED = forbidden("You are not permitted to perform this action.")

# 403: the account or the app
LOCKED = forbidden("Your account is temporarily locked. Please log in to https://x.com to unlock it.")
SUSPENDED = forbidden("The user used for authentication is suspended", "user-suspended")
FEATURE_NOT_PERMITTED = forbidden("Your account is not permitted to access this feature.")
CLIENT_NOT_ENROLLED = problem(
    403,
    "Client Forbidden",
    "You must use keys and tokens from a developer App that is attached to a Project.",
    "client-forbidden",
    reason="client-not-enrolled",
    required_enrollment="Appropriate Level of API Access",
)
READ_ONLY_KEYS = forbidden(
    "Your client app is not configured with the appropriate oauth1 app permissions for this endpoint.",
    "oauth1-permissions",
)
MISSING_SCOPE = forbidden("Forbidden")


def unsupported_authentication(used, supported):
    detail = (
        f"Authenticating with {used} is forbidden for this endpoint.  "
        f"Supported authentication types are [{', '.join(supported)}]."
    )
    return problem(403, "Unsupported Authentication", detail, "unsupported-authentication")


UNSUPPORTED_AUTHENTICATION = unsupported_authentication(
    "OAuth 2.0 Application-Only", ["OAuth 1.0a User Context", "OAuth 2.0 User Context"]
)

# 404 and 413
NOT_FOUND = problem(404, "Not Found Error", "Could not find the resource.", "resource-not-found")
EMPTY_NOT_FOUND = Answer(404)
TOO_LARGE = Answer(413)

# 429. The constants carry no headers.
TOO_MANY_REQUESTS = problem(429, "Too Many Requests", "Too Many Requests")
RATE_LIMIT_EXCEEDED = problem(429, "Rate Limit Exceeded", "Rate limit exceeded", "rate-limit-exceeded")
LEGACY_RATE_LIMITED = legacy(429, 88, "Rate limit exceeded")


def limit_headers(family, limit, remaining, reset_in):
    values = {"limit": limit, "remaining": remaining, "reset": int(time.time() + reset_in)}
    return {f"{family}-{ending}": str(value) for ending, value in values.items()}


def rate_limited(reset_in=900, answer=TOO_MANY_REQUESTS):
    return answer.with_headers(limit_headers("x-rate-limit", 100, 0, reset_in))


def daily_limited(reset_in=86400, who="user"):
    """The 24-hour limit of the "user" or the "app" is spent, while the 15-minute window is not."""
    daily = limit_headers(f"x-{who}-limit-24hour", 10000, 0, reset_in)
    return TOO_MANY_REQUESTS.with_headers(limit_headers("x-rate-limit", 100, 99, 900) | daily)


def usage_capped(period="Monthly", scope="Product"):
    detail = f"Usage cap exceeded: {period} {scope.lower()} cap"
    return problem(429, "UsageCapExceeded", detail, "usage-capped", period=period, scope=scope)


USAGE_CAPPED = usage_capped()

# Legacy codes on a create
OVER_DAILY_LIMIT = legacy(403, 185, "User is over daily status update limit.")
LOOKS_AUTOMATED = legacy(403, 226, "This request looks like it might be automated.")

# 5xx, and bodies that are not JSON
INTERNAL_ERROR = problem(500, "Internal Server Error", "Something is broken.")
BAD_GATEWAY = Answer(502, "<html><head><title>502 Bad Gateway</title></head><body>Bad Gateway</body></html>")
UNAVAILABLE = problem(503, "Service Unavailable", "Service Unavailable")
LEGACY_OVER_CAPACITY = legacy(503, 130, "Over capacity")
GATEWAY_TIMEOUT = Answer(504)
HTML_FORBIDDEN = Answer(403, "<!DOCTYPE html><html><title>Just a moment...</title></html>")
JSON_GATEWAY_FORBIDDEN = Answer(403, {"message": "Forbidden"})
HTML_OK = Answer(200, "<!DOCTYPE html><html><title>X</title></html>")
EMPTY_OK = Answer(200)
SERVER_ERRORS = (INTERNAL_ERROR, BAD_GATEWAY, UNAVAILABLE, GATEWAY_TIMEOUT)
