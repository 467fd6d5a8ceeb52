"""The releases of ESM-2 (Lin et al. 2023; MIT licence) that foldminer has heads for."""

import json
from pathlib import Path
from typing import NamedTuple

from foldminer._io.text import note, printable
from foldminer.errors import InputError, OptionError


class Release(NamedTuple):
    name: str
    repository: str
    revision: str
    download: str
    layers: int
    channels: int
    seconds_a_residue: float
    """Roughly, on one CPU. It serves to announce a wait."""


RELEASES = {
    "8M": Release(
        "8M",
        "facebook/esm2_t6_8M_UR50D",
        "c731040fcd8d73dceaa04b0a8e6329b345b0f5df",
        "31 MB",
        6,
        320,
        2e-4,
    ),
    "150M": Release(
        "150M",
        "facebook/esm2_t30_150M_UR50D",
        "a695f6045e2e32885fa60af20c13cb35398ce30c",
        "595 MB",
        30,
        640,
        2e-3,
    ),
    "650M": Release(
        "650M",
        "facebook/esm2_t33_650M_UR50D",
        "08e4846e537177426273712802403f7ba8261b6c",
        "2.6 GB",
        33,
        1280,
        6e-3,
    ),
}
_FILES = ("config.json", "model.safetensors")


def release_of(choice: str) -> Release:
    """The release that a size names, or that a folder holds."""
    if choice in RELEASES:
        return RELEASES[choice]
    folder, names = Path(choice), ", ".join(RELEASES)
    if not folder.is_dir():
        raise OptionError(f"the language model is {names} or a folder, not {printable(choice)!r}")
    try:
        config = json.loads((folder / "config.json").read_bytes())
        shape = config["model_type"], config["num_hidden_layers"], config["hidden_size"]
    except (OSError, ValueError, KeyError, TypeError):
        raise InputError(f"{folder} has no config.json of ESM-2") from None
    if not any(folder.glob("*.safetensors")):
        raise InputError(f"{folder} has no model.safetensors; pickled weights are never loaded")
    for release in RELEASES.values():
        if shape == ("esm", release.layers, release.channels):
            return release
    raise InputError(f"{folder} holds another model than ESM-2 {names}")


def folder_of(choice: str) -> Path:
    """Where the weights lie, after a download if they are not in Hugging Face's cache."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    release = release_of(choice)
    if choice not in RELEASES:
        return Path(choice)
    for name in _FILES:
        path = try_to_load_from_cache(release.repository, name, revision=release.revision)
        if isinstance(path, str):
            continue
        if name == _FILES[-1]:
            note(f"downloading ESM-2 {choice} ({release.download}) from Hugging Face, this once")
        try:
            path = hf_hub_download(release.repository, name, revision=release.revision)
        except Exception as error:  # its HTTP client has errors of its own
            cause = str(error).strip().partition("\n")[0]
            raise ConnectionError(
                f"ESM-2 {choice} ({release.download}) could not be downloaded from Hugging Face. "
                f"Check the network, or fetch {' and '.join(_FILES)} of {release.repository} "
                f"elsewhere, and give their folder as the language model. The cause: {cause}"
            ) from error
    return Path(str(path)).parent
