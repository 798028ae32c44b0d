"""From a track's timestamps to seconds on a player's clock."""

import av

NO_STAMP = -(1 << 62)


def stamp_of(packet: av.Packet, stamped: bool) -> int:
    stamp = packet.pts if stamped else packet.dts
    return NO_STAMP if stamp is None else stamp
