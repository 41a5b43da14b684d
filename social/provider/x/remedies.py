"""What a person can do about each fault."""

from social.contract.faults import Fault

REMEDIES = {
    Fault.NOT_CONNECTED: "Nothing was sent. Check the network and try again.",
    Fault.NO_ANSWER: "X may have carried the request out: check before repeating a change.",
    Fault.BLOCKED: (
        "That came from a gateway in front of X, so nothing was done. "
        "Try again, and if it lasts, check this machine's proxy and network."
    ),
    Fault.DAILY_LIMIT: "The account has reached X's own daily limit: wait for it to lift.",
    Fault.LOOKS_AUTOMATED: (
        "X took it for spam. Look at the account on x.com, then reword it or wait before sending it again."
    ),
    Fault.RATE_LIMITED: "Wait for the rate limit to reset.",
    Fault.USAGE_CAPPED: "The usage cap is reached: wait for its next period, or raise it at console.x.com.",
    Fault.UNAUTHORIZED: (
        "Reconnect the account, or check the TWITTER_* keys and this machine's clock. "
        "An outage at X can also cause this."
    ),
    Fault.GRANT_DEAD: "The authorization is spent or revoked: connect the account again.",
    Fault.BAD_CLIENT: (
        "Check TWITTER_CLIENT_ID and TWITTER_CLIENT_SECRET against the app at console.x.com. "
        "A web app or bot needs both."
    ),
    Fault.NO_CREDITS: "Buy credits at console.x.com, then resume the account.",
    Fault.SPEND_CAP: (
        "Raise the spending limit at console.x.com or wait for the next billing cycle, "
        "then resume the account."
    ),
    Fault.LOCKED: "The owner must sign in at x.com (or console.x.com, for the app) and lift the restriction.",
    Fault.NOT_ENROLLED: "Put the app on a plan that includes this call at console.x.com.",
    Fault.READ_ONLY_KEYS: (
        "Give the app Read and write permission at console.x.com, then regenerate the access token "
        "and secret: those made before the change stay read-only."
    ),
    Fault.WRONG_TOKEN_KIND: (
        "This call does not take this kind of token. Most calls need a connected account "
        "or the four TWITTER_* keys; TWITTER_BEARER_TOKEN alone serves public reads."
    ),
    Fault.DUPLICATE: "The account has posted this text already: change it.",
    Fault.MEDIA_REFUSED: "Upload the media again, and let X finish processing it before posting.",
    Fault.TARGET_NOT_VISIBLE: "Check that it still exists and that this account may see it.",
    Fault.RESTRICTED: "X's rules refuse this post as it is: change what X names before sending it again.",
    Fault.FORBIDDEN: (
        "Repeating it will not help. Check the account's scopes and limits on X, and a post's length."
    ),
    Fault.TOO_LONG: "Shorten the text or split it into a thread.",
    Fault.INVALID: "Correct the input and try again.",
    Fault.NOT_FOUND: "Check the id or name: it may have been deleted.",
    Fault.REFUSED: "X will not take the request as it is: change it before trying again.",
}
