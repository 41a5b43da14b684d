"""A draft's terms, in words."""

from django import template

from social.contract.follow_ups import likes_in_words, span_in_words

register = template.Library()
register.filter("span", span_in_words)
register.filter("likes", likes_in_words)
