"""A fake X with something in it for every catalogue tool to find."""

from social.contract.catalogue import OPERATIONS

ALL_SCOPES = sorted(
    {"media.write", "offline.access", *(scope for row in OPERATIONS for scope in row.endpoint.scopes)}
)


class Scene:
    def __init__(self, x):
        me = x.user
        self.ann = x.add_user("ann", name="Ann")
        self.own_post = x.add_post(me, "Our launch")
        self.reply = x.add_post(self.ann, "@example Great launch", reply_to=self.own_post.id)
        x.add_post(me, "Thanks", quote_of=self.reply.id)
        self.list = x.add_list(me, "Friends")
        self.space = x.add_space(me, "The launch", buyer_ids=[self.ann.id], post_ids=[self.own_post.id])
        for kind in ("like", "retweet", "bookmark"):
            x.relate(kind, me.id, self.reply.id)
        for kind in ("follow", "mute", "block"):
            x.relate(kind, me.id, self.ann.id)
        for kind in ("list_follow", "list_pin"):
            x.relate(kind, me.id, self.list.id)
        x.relate("follow", self.ann.id, me.id)
        x.relate("list_member", self.list.id, me.id)
        self.values = {
            "tweet_id": self.reply.id,
            "ids": [self.reply.id],
            "user_id": self.ann.id,
            "target_user_id": self.ann.id,
            "user_ids": [me.id],
            "username": "ann",
            "usernames": ["ann"],
            "list_id": self.list.id,
            "space_id": self.space.id,
            "query": "launch",
            "name": "Rivals",
        }

    def arguments(self, tool, names):
        special = {"x_v2_spaces_lookup": {"ids": [self.space.id]}, "x_v2_lists_update": {"private": True}}
        return {name: self.values[name] for name in names} | special.get(tool, {})

    def arguments_for(self, row):
        return self.arguments(row.tool, [each.name for each in row.parameters if each.required])
