"""Where and when two matched videos differ: in picture, in detail, in sound and in subtitles."""
