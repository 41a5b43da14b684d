from social.kernel.networks.base import Rules


class BlueskyRules(Rules):
    pass


RULES = BlueskyRules
