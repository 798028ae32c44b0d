"""What the tests of whole comparisons share."""

import cv2


def times(match):
    return match.query_start, match.query_end, match.video_start, match.video_end


def inset(frame, background, left=380, top=30, size=(240, 136)):
    picture = background.copy()
    picture[top : top + size[1], left : left + size[0]] = cv2.resize(frame, size, None, 0, 0, 3)
    return picture
