"""Airings with chosen rows."""

from datetime import datetime

from vcd.storage.folder import Folder
from vcd.storage.output import write_rows


def at(text):
    return datetime.fromisoformat(f"{text}Z")


def airing(aired_at, query="/ads/soap.mp4", channel="one", **more):
    return {"channel": channel, "query": query, "aired_at": aired_at and at(aired_at)} | more


def write_tables(out, **tables):
    out.mkdir(exist_ok=True)
    for name, rows in tables.items():
        write_rows(Folder(str(out)), name, rows)
    return out
