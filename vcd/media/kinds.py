"""Telling video from its neighbours, by name when listing and by first bytes when opening."""

import re
from posixpath import splitext

HEAD_BYTES = 2048  # by which a file is judged
STILL = "a still picture"
POINTER = "a playlist or other pointer to files elsewhere"
SUBTITLES = "subtitles"
SOUND_ONLY = "sound only, no picture"
_SIDECAR = "a sidecar or document"

_VIDEO_EXTENSIONS = (
    "264|265|3g2|3gp|asf|av1|avc|avi|dav|dif|divx|dv|f4v|flv|h264|h265|hevc|ivf|m1v|m2t|m2ts|m2v|"
    "m4v|mjpeg|mjpg|mkv|mov|mp4|mpe|mpeg|mpg|mts|mxf|nut|ogv|qt|rm|rmvb|tod|ts|vob|webm|wmv|wtv|y4m"
)
SOUND_EXTENSIONS = "aac|ac3|aif|aiff|flac|m4a|m4b|mka|mp2|mp3|oga|ogg|opus|wav|wma"
_OTHER_EXTENSIONS = {
    STILL: "arw bmp cr2 cr3 dng heic heif ico jpeg jpg nef png psd svg thm tif tiff webp",
    POINTER: "asx cue edl ffconcat ism lnk m3u m3u8 mpd mpls pls sdp strm url wpl xspf",
    SUBTITLES: "ass idx sbv scc smi srt ssa sub sup ttml vtt",
    _SIDECAR: "aae bup csv db doc docx htm html ifo ini json log md md5 nfo parquet pdf ppt pptx "
    "sfv toml torrent txt xls xlsx xml xmp yaml yml",
    "an archive of files": "7z gz rar tar zip",
}
_KIND_OF_EXTENSION = {
    extension: kind for kind, names in _OTHER_EXTENSIONS.items() for extension in names.split()
}
_BIG_ENOUGH_TO_CHECK = 1 << 16  # bytes; such a file might be a video under the wrong name

_TEXT = rb"(?:\xef\xbb\xbf)?\s*"
_XML = _TEXT + rb"(?:<[?!][^>]*>\s*)*"
_SIGNATURES = (
    (POINTER, _TEXT + rb"(?:#EXTM3U|ffconcat |v=0\s|\[(?:playlist|Reference|InternetShortcut)\])"),
    (POINTER, _TEXT + rb"(?:#[^\n]*\n\s*)*(?:file \S|[a-z]+://\S+\s*(?:\n|$))"),
    (POINTER, rb"(?:#[^\n]*\n)*[^\0-\x1f<{]+\.(?:%s)\r?(?:\n|$)" % _VIDEO_EXTENSIONS.encode()),
    (POINTER, _XML + rb"<(?:MPD|asx|smil|playlist|SmoothStreamingMedia|CompositionPlaylist)\b"),
    (SUBTITLES, _TEXT + rb"(?:WEBVTT|\[Script Info\]|\d+\s+[\d:,.]+ --> )"),
    (_SIDECAR, rb"\x00\x05\x16\x07|\x00\x00\x00\x01Bud1|%PDF-"),
    (_SIDECAR, _XML + rb"<x:xmpmeta"),
    (STILL, rb"....ftyp(?:heic|heix|mif1|avif|crx )"),
)
_QUICKTIME = rb"....(?:ftyp|mdat|moov|wide)"
_CONTAINER = (
    _QUICKTIME + rb"|\x1aE\xdf\xa3|RIFF....AVI |FLV\x01|0&\xb2u|\0\0\x01\xba|\x06\x0e\x2b\x34|GIF8"
    rb"|(?:G.{187}){4}|(?:....G.{187}){4}"
)
_WEB_PAGE = _XML + rb"<(?:html|head|body)"
_MOVIE_REFERENCE = rb"moov.{4}rmra|dref.{12}(?:alis|url )\0\0\0\0"


def _extension(path: str) -> str:
    return splitext(path)[1][1:].lower()


def named_as_video(path: str) -> bool:
    """Whether the user will expect this file to be searched, and must hear if it is not."""
    return _extension(path) in _VIDEO_EXTENSIONS.split("|")


def named_as_sound(path: str) -> bool:
    return _extension(path) in SOUND_EXTENSIONS.split("|")


def meant_as_video(path: str, head: bytes) -> bool:
    """Named as one; or its name says nothing, and it begins as videos do."""
    unnamed = _extension(path) not in _KIND_OF_EXTENSION and not named_as_sound(path)
    return named_as_video(path) or (unnamed and bool(re.match(_CONTAINER, head, re.S)))


def kind_by_name(path: str, size: int) -> str | None:
    """What the file is, if it is so plainly no video that it need not be opened."""
    return _KIND_OF_EXTENSION.get(_extension(path)) if size < _BIG_ENOUGH_TO_CHECK else None


def kind_by_content(path: str, head: bytes) -> str | None:
    """What the file is, if its first bytes say that it was never meant to be a video."""
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        head = head.decode("utf-16", "replace").encode()
    for kind, start in _SIGNATURES:
        if re.match(start, head, re.I | re.S):
            return kind
    return None if re.match(_CONTAINER, head, re.S) else _KIND_OF_EXTENSION.get(_extension(path))


def is_reference_movie(header: bytes) -> bool:
    """Whether a QuickTime or MP4 header says that the pictures are in another file."""
    return bool(re.search(_MOVIE_REFERENCE, header, re.S))


def why_unreadable(head: bytes) -> str:
    """The likeliest reason why FFmpeg could not open a file that begins so."""
    if not head:
        return "the file is empty"
    if re.match(_WEB_PAGE, head, re.I):
        return "a web page, not a video"
    if re.match(_QUICKTIME, head, re.S):
        return "the index is missing or damaged: the recording or the copy was cut short"
    if not any(head):
        return "the file begins with zeros: the copy or download is unfinished"
    return "not a known video format, or its header is damaged"
