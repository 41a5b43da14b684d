"""Pictures at the edge of what Postdesk will decode, and past it. Each is a function that gives its bytes."""

import io
from functools import partial

import pillow_heif
from PIL import Image

from tests.support.media_files import phone_exif, saved

PHONE = (8160, 6144)
SQUARE = (8192, 8192)


def drawn(image_format, mode, size, grain=0, turned=True, **options):
    """Grain makes the file as heavy as a camera's. A picture that must be turned takes the longest road."""
    tile = Image.effect_noise((500, 500), grain) if grain else Image.linear_gradient("L")
    bands = [tile, tile.rotate(90), tile.rotate(180), tile.rotate(270)]
    tile = Image.merge(mode, bands[: len(mode)]) if mode in ("RGB", "RGBA", "CMYK") else tile.convert(mode)
    image = tile.resize(size, Image.Resampling.NEAREST)
    for left in range(0, size[0] if grain else 0, tile.width):
        for top in range(0, size[1], tile.height):
            image.paste(tile, (left, top))
    return saved(image, image_format, **options | ({"exif": phone_exif()} if turned else {}))


png = partial(drawn, "PNG", compress_level=1)
jpeg = partial(drawn, "JPEG")
webp = partial(drawn, "WEBP", method=0)


def heic(mode, size, **options):
    pillow_heif.register_heif_opener()
    return drawn("HEIF", mode, size, quality=30, enc_params={"preset": "ultrafast"}, **options)


def deep_heic(size):
    output = io.BytesIO()
    picture = pillow_heif.from_bytes("RGB;16", size, bytes(size[0] * size[1] * 6))
    picture.save(output, exif=phone_exif(), tile_size=512, enc_params={"preset": "ultrafast"})
    return output.getvalue()


ACCEPTED = {
    "50 MP JPEG": partial(jpeg, "RGB", PHONE, grain=12, quality=90),
    "50 MP progressive JPEG": partial(jpeg, "RGB", PHONE, grain=8, progressive=True),
    "24 MP JPEG": partial(jpeg, "RGB", (5712, 4284), grain=25, quality=90),
    "200 MP JPEG": partial(jpeg, "L", (16320, 12240)),
    "CMYK JPEG": partial(jpeg, "CMYK", (5400, 5400)),
    "50 MP HEIC": partial(heic, "RGB", PHONE, tile_size=512),
    "4:4:4 HEIC": partial(heic, "RGB", (5000, 5000), chroma=444, tile_size=0),
    "transparent HEIC": partial(heic, "RGBA", (4800, 4800), tile_size=0),
    "10-bit HEIC": partial(deep_heic, (5712, 4284)),
    "50 MP PNG": partial(png, "RGBA", PHONE),
    "30 MP PNG": partial(png, "RGBA", (5500, 5500)),
    "grainy transparent PNG": partial(png, "RGBA", (3500, 3500), grain=60),
    "grey transparent PNG": partial(png, "LA", PHONE),
    "palette PNG": partial(png, "P", SQUARE, transparency=0),
    "one-bit PNG": partial(png, "1", SQUARE),
    "16-bit PNG": partial(png, "I;16", SQUARE),
    "GIF": partial(drawn, "GIF", "P", SQUARE, turned=False, transparency=0, disposal=2),
    "grainy WebP": partial(webp, "RGB", (4032, 3024), grain=40),
    "transparent WebP": partial(webp, "RGBA", (3800, 3800), lossless=True, quality=0),
}
REFUSED = {
    "67 MP PNG": partial(png, "RGBA", SQUARE),
    "PNG of one column": partial(png, "1", (1, 2_000_000)),
    "50 MP progressive 4:4:4 JPEG": partial(jpeg, "RGB", PHONE, progressive=True, subsampling=0),
    "25 MP WebP": partial(webp, "RGB", (5000, 5000)),
}
