"""Finding the photos that COCO's files name, and opening photos of any kind."""

import io
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from parlour.archives.archive import existing, walk
from parlour.archives.entry import ArchiveEntry
from parlour.corpora.records import Skipped
from parlour.errors import InputError, needs_extra

PHOTOS = (".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff", ".gif", ".heic")
MAX_PIXELS = 170_000_000
MAX_ASPECT = 100  # networks scale a photo by its short side, which a sliver would not survive
_HEIC_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")
_PHOTO_FOLDERS = ("images", "photos", "train", "val", "test")  # perhaps with a year, or zipped


def nearby(paths: Sequence[Path]) -> list[Path]:
    """Return these paths, and the places beside them where COCO keeps photos."""
    found = list(paths)
    for path in map(Path.resolve, existing(paths)):
        folder = path if path.is_dir() else path.parent
        neighbours = list(folder.iterdir())
        if folder.name.lower().startswith("annotations"):
            neighbours += folder.parent.iterdir()
        for neighbour in sorted(neighbours):
            name = neighbour.name.lower()
            holds_photos = name.removesuffix(".zip").rstrip("0123456789") in _PHOTO_FOLDERS
            if (holds_photos or name.endswith(PHOTOS)) and not neighbour.is_relative_to(path):
                found.append(neighbour)
    return found


def photos_named(paths: Sequence[Path], names: Collection[str]) -> Iterator[ArchiveEntry]:
    """Yield the first file of each of these names."""
    found: set[str] = set()
    for entry in walk(paths, PHOTOS):
        if entry.name in names and entry.name not in found:
            found.add(entry.name)
            yield entry


def open_photos(
    entries: Iterable[ArchiveEntry], notes: list[str]
) -> Iterator[tuple[ArchiveEntry, Image.Image]]:
    """Open a corpus's photos. Broken ones are left out and noted, unless all are broken.

    Common copies of COCO's train2014 have a JPEG that is cut short.
    """
    skipped = Skipped()
    first_fault = None
    any_opened = False
    for entry in entries:
        try:
            photo = open_photo(entry.read(), entry.place)
        except InputError as error:
            skipped.add("broken photos", place=str(error))
            first_fault = first_fault or error
            continue
        any_opened = True
        yield entry, photo
    if first_fault and not any_opened:
        raise first_fault
    notes += skipped.notes()


def open_photo(data: bytes, place: object) -> Image.Image:
    """Decode a photo: upright, in 8-bit RGB, and on white where it was transparent."""
    if data[4:8] == b"ftyp" and data[8:12] in _HEIC_BRANDS:
        with needs_extra("heic"):
            from pillow_heif import register_heif_opener

        register_heif_opener()
    photo = _decoded(data, place)
    if max(photo.size) > MAX_ASPECT * min(photo.size):
        cause = f"one side may be at most {MAX_ASPECT} times the other"
        raise InputError(f"{place}: {photo.width:,} by {photo.height:,} pixels; {cause}")
    return photo


def _decoded(data: bytes, place: object) -> Image.Image:
    try:
        photo: Image.Image = Image.open(io.BytesIO(data))
        if photo.width * photo.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        photo = ImageOps.exif_transpose(photo)
        if photo.mode.startswith("I"):  # Pillow would clip 16 bits to 8, not scale them
            photo = Image.fromarray((np.asarray(photo) >> 8).astype(np.uint8))
        if photo.has_transparency_data:
            white = Image.new("RGBA", photo.size, "white")
            photo = Image.alpha_composite(white, photo.convert("RGBA"))
        return photo.convert("RGB")
    except Image.DecompressionBombError:
        raise InputError(f"{place}: more than {MAX_PIXELS:,} pixels") from None
    except Image.UnidentifiedImageError:
        raise InputError(f"{place}: not an image; save it as JPEG or PNG") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise InputError(f"{place}: a broken image: {error}") from None
