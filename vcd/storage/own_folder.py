"""Local folders that vcd fills, and may fill again."""

from pathlib import Path

from vcd.errors import UsageError


def claim_folder(folder: Path, purpose: str) -> None:
    """Make the folder, or check that it is empty or was made earlier for the same purpose."""
    mark = folder / f".vcd-{purpose}"
    if folder.exists() and not mark.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(
            f"{folder} exists, and vcd {purpose} did not write it; name another folder"
        )
    folder.mkdir(parents=True, exist_ok=True)
    mark.touch()
