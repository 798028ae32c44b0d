"""SeaweedFS on loopback: a real S3 server that checks signatures and pages its listings."""

import json
import os
import secrets
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from pyarrow import fs

from scripts.standalone import HOST, free_ports, running, wait_until

BUCKET = "videos"
_SERVERS = "master", "volume", "filer", "s3"


class S3Server:
    def __init__(self, folder: Path) -> None:
        self._folder, self._stack = folder, ExitStack()
        names = [f"{server}.port{kind}" for server in _SERVERS for kind in ("", ".grpc")]
        self._ports = dict(zip(names, free_ports(len(names)), strict=True))
        self.key, self.secret = secrets.token_hex(10), secrets.token_hex(20)
        self.environment = {
            "AWS_ENDPOINT_URL": f"http://{HOST}:{self._ports['s3.port']}",
            "AWS_REGION": "us-east-1",
            "AWS_ACCESS_KEY_ID": self.key,
            "AWS_SECRET_ACCESS_KEY": self.secret,
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        os.environ["AWS_EC2_METADATA_DISABLED"] = "true"  # read once, with the first client
        self.filesystem = fs.S3FileSystem(
            access_key=self.key,
            secret_key=self.secret,
            region="us-east-1",
            endpoint_override=self.environment["AWS_ENDPOINT_URL"],
            allow_bucket_creation=True,
        )

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.kill()

    def start(self) -> None:
        """Also after `kill`, with the same data and address."""
        self._folder.mkdir(parents=True, exist_ok=True)
        credentials = [{"accessKey": self.key, "secretKey": self.secret}]
        user = {
            "name": "vcd",
            "credentials": credentials,
            "actions": ["Admin", "Read", "Write", "List"],
        }
        (self._folder / "s3.json").write_text(json.dumps({"identities": [user]}))
        options = self._ports | {
            **dict.fromkeys(["ip", "ip.bind", "s3.ip.bind"], HOST),
            "dir": self._folder,
            "s3.config": self._folder / "s3.json",
            "s3.port.iceberg": 0,
            "master.telemetry": "false",
            "master.peers": "none",
            "master.volumeSizeLimitMB": 256,
            "volume.max": 64,
        }
        command = [
            "weed",
            "server",
            "-s3",
            *(f"-{name}={value}" for name, value in options.items()),
        ]
        environment = {"PATH": os.environ["PATH"], "AWS_EC2_METADATA_DISABLED": "true"}
        self._stack.enter_context(running(command, self._folder, environment))
        wait_until(self._takes_uploads, f"SeaweedFS; see {self._folder}/log")

    def kill(self) -> None:
        self._stack.close()

    def put(self, key: str, data: bytes) -> None:
        with self.filesystem.open_output_stream(f"{BUCKET}/{key}", compression=None) as upload:
            upload.write(data)

    def upload(self, folder: Path, prefix: str) -> str:
        for path in filter(Path.is_file, folder.rglob("*")):
            self.put(f"{prefix}/{path.relative_to(folder)}", path.read_bytes())
        return f"s3://{BUCKET}/{prefix}"

    def _takes_uploads(self) -> bool:
        self.filesystem.create_dir(BUCKET)
        self.put("ready", b"yes" * 1000)
        return True
