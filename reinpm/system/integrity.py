"""Hash a tarball as registries and lock files do."""

from io import BufferedReader, BytesIO


def integrity_of(tarball: BufferedReader | BytesIO) -> str:
    from base64 import b64encode
    from hashlib import file_digest

    return "sha512-" + b64encode(file_digest(tarball, "sha512").digest()).decode()
