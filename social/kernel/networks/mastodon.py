from social.kernel.networks.base import Rules


class MastodonRules(Rules):
    pass


RULES = MastodonRules
