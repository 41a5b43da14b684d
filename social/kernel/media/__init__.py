"""Judges media by its bytes and prepares what will be sent. Pillow and MediaInfo load on first use."""

from social.kernel.media.inspection import fit_picture, inspect_media, make_thumbnail

__all__ = ["fit_picture", "inspect_media", "make_thumbnail"]
