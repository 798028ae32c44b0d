"""Telling video from its neighbours, by name when listing and by first bytes when opening."""

import re
from pathlib import PurePosixPath

_VIDEO_EXTENSIONS = """
    264 265 3g2 3gp asf av1 avc avi dav dif divx dv f4v flv h264 h265 hevc ivf m1v m2t m2ts m2v m4v
    mjpeg mjpg mkv mov mp4 mpe mpeg mpg mts mxf nut ogv qt rm rmvb tod ts vob webm wmv wtv y4m
""".split()  # noqa: SIM905

STILL, POINTER = "a still picture", "a playlist or other pointer to files elsewhere"
_OTHER_EXTENSIONS = {
    STILL: "arw bmp cr2 cr3 dng heic heif ico jpeg jpg nef png psd svg thm tif tiff webp",
    POINTER: "asx cue edl ffconcat ism lnk m3u m3u8 mpd mpls pls sdp strm url wpl xspf",
    "subtitles": "ass idx sbv scc smi srt ssa sub sup ttml vtt",
    "sound only": "aac ac3 aif aiff flac m4a m4b mka mp3 oga opus wav wma",
    "a sidecar or document": "aae bup csv db doc docx htm html ifo ini json log md md5 nfo parquet "
    "pdf ppt pptx sfv toml torrent txt xls xlsx xml xmp yaml yml",
    "an archive of files": "7z gz rar tar zip",
}
_KIND_OF_EXTENSION = {
    extension: kind for kind, names in _OTHER_EXTENSIONS.items() for extension in names.split()
}

_TEXT_START = rb"(?:\xef\xbb\xbf)?\s*"
_XML_START = _TEXT_START + rb"(?:<[?!][^>]*>\s*)*"
_SIGNATURES = {
    POINTER: _TEXT_START + rb"(?:#EXTM3U|ffconcat |file ['/]|v=0\s|\[playlist\]|\[Reference\]"
    rb"|\[InternetShortcut\]|[a-z]+://\S+\s*$)|"
    + _XML_START
    + rb"<(?:MPD|asx|smil|playlist|SmoothStreamingMedia|CompositionPlaylist)\b",
    "subtitles": _TEXT_START + rb"(?:WEBVTT|\[Script Info\]|\d+\s+[\d:,.]+ --> )",
    "a sidecar or document": rb"\x00\x05\x16\x07|\x00\x00\x00\x01Bud1|%PDF-|"
    + _XML_START
    + rb"<x:xmpmeta",
    STILL: rb"....ftyp(?:heic|heix|mif1|avif|crx )",
}
_WEB_PAGE = _TEXT_START + rb"<(?:!doctype html|html|head|body)"


def _extension(path: str) -> str:
    return PurePosixPath(path).suffix[1:].lower()


def named_as_video(path: str) -> bool:
    """Whether the user will expect this file to be searched, and must hear if it is not."""
    return _extension(path) in _VIDEO_EXTENSIONS


def kind_by_name(path: str) -> str | None:
    """What the file is, if its name says that it is no video."""
    return _KIND_OF_EXTENSION.get(_extension(path))


def kind_by_content(head: bytes) -> str | None:
    """What the file is, if its first bytes say that it was never meant to be a video."""
    matches = (kind for kind, start in _SIGNATURES.items() if re.match(start, head, re.I | re.S))
    return next(matches, None)


def why_unreadable(head: bytes) -> str:
    """The likeliest reason why FFmpeg could not open a file that begins so."""
    if not head:
        return "the file is empty"
    if re.match(_WEB_PAGE, head, re.I):
        return "a web page, not a video"
    if head[4:8] in (b"ftyp", b"mdat", b"moov", b"wide"):
        return "the index is missing or damaged: the recording or the copy was cut short"
    if not any(head):
        return "the file begins with zeros: the copy or download is unfinished"
    return "not a known video format, or its header is damaged"
