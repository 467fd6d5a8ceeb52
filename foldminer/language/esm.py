"""Running ESM-2, and keeping what the heads read: two hidden states and some attention maps."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor
from transformers import EsmModel
from transformers.utils import logging

from foldminer.errors import InputError, OptionError
from foldminer.lattice.energy import RARE_AS_STANDARD

SYMMETRIC_MAPS, RAW_MAPS = 112, 48
"""Of the maps that weigh most in the model's own contact head, so many are kept in each form."""
MAPS = SYMMETRIC_MAPS + RAW_MAPS

_TOKENS = {letter: token for token, letter in enumerate("LAGVSERTIDPKQNFYMHWCX", 4)}
_START, _END = 0, 2
_LEVELS = 16  # for each unit of a map, which is kept in a byte
_FAINT_ATTENTION, _LEAST_ATTENTION, _USUAL_LOG_ATTENTION = 0.002, 1e-5, -6


class Reading(NamedTuple):
    hidden: Tensor
    """For each residue, the last hidden state and the one four fifths of the way there."""
    maps: Tensor | None
    """Bytes, by residue, residue and map."""


def choose_device(name: str) -> tuple[torch.device, torch.dtype]:
    """The device, and bfloat16 if it has instructions for that; without them it is slower."""
    if name == "auto":
        name = str(torch.accelerator.current_accelerator(check_available=True) or "cpu")
    try:
        device = torch.zeros(1, device=name).cpu().new_zeros(1, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).strip().partition("\n")[0].partition(". ")[0]
        raise OptionError(
            f"the device {name!r} cannot be used; try cpu or cuda ({cause})"
        ) from None
    if device.type == "cpu":
        is_quick = any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16")))
    else:
        is_quick = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return device, torch.bfloat16 if is_quick else torch.float32


@contextmanager
def _silenced() -> Iterator[None]:
    """transformers would draw a bar, and report the layers that only guess masked letters."""
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()


class Esm:
    """Any number of threads may share one."""

    def __init__(self, folder: Path, device: torch.device, dtype: torch.dtype) -> None:
        try:
            with _silenced():
                self.model = EsmModel.from_pretrained(
                    folder,
                    use_safetensors=True,
                    local_files_only=True,
                    dtype=dtype,
                    attn_implementation="eager",
                    add_pooling_layer=False,
                )
        except MemoryError:
            raise
        except Exception as error:  # safetensors has errors of its own
            raise InputError(f"{folder} is damaged; fetch it again ({error})") from error
        self.model.to(device).eval()
        self.map_order = torch.zeros(0, dtype=torch.int64)
        """For each map to keep, its number among the heads of all layers."""
        self._call = threading.local()
        for number, layer in enumerate(self.model.encoder.layer):
            layer.attention.self.register_forward_hook(partial(self._keep_maps, number))
        layers = self.model.encoder.layer
        layers[len(layers) * 4 // 5 - 1].register_forward_hook(self._keep_hidden)

    @property
    def fingerprint(self) -> Tensor:
        """Some weights that would differ in a model trained further."""
        return self.model.encoder.layer[-1].attention.self.query.weight[0].float().cpu()

    def read(
        self, sequence: str, *, with_maps: bool, checkpoint: Callable[[], object] = lambda: None
    ) -> Reading:
        """`checkpoint` is called at each layer."""
        call, length, device = self._call, len(sequence), self.model.device
        letters = [_TOKENS.get(one, _TOKENS["X"]) for one in sequence.translate(RARE_AS_STANDARD)]
        tokens = torch.tensor([[_START, *letters, _END]], device=device)
        call.checkpoint, call.maps = checkpoint, None
        if with_maps:
            call.maps = torch.empty(MAPS, length, length, dtype=torch.int8, device=device)
        try:
            last = self.model(tokens, attention_mask=torch.ones_like(tokens)).last_hidden_state
            hidden = torch.cat([last, call.hidden], dim=-1)[0, 1:-1]
            return Reading(hidden, call.maps.permute(1, 2, 0).contiguous() if with_maps else None)
        finally:
            vars(call).clear()

    def _keep_hidden(self, _layer: Any, _inputs: Any, hidden: Tensor) -> None:
        self._call.hidden = hidden

    def _keep_maps(self, layer: int, _attention: Any, _inputs: Any, outputs: Any) -> None:
        """Each layer's maps are dropped as soon as it ends. All would take gigabytes."""
        self._call.checkpoint()
        if self._call.maps is None:
            return
        heads = self.model.config.num_attention_heads
        for slot in (self.map_order // heads == layer).nonzero().ravel().tolist():
            attention = outputs[1][0, self.map_order[slot] % heads, 1:-1, 1:-1].float()
            self._call.maps[slot] = _as_bytes(_corrected(attention))
            if slot < RAW_MAPS:
                logarithm = (attention + _LEAST_ATTENTION).log() - _USUAL_LOG_ATTENTION
                self._call.maps[SYMMETRIC_MAPS + slot] = _as_bytes(logarithm)


def _corrected(attention: Tensor) -> Tensor:
    """Symmetric, less the average product, and through asinh, whose own kernel is slower."""
    symmetric = attention + attention.T
    sums = symmetric.sum(dim=1)
    excess = (symmetric - sums[:, None] * (sums / sums.sum().clamp_min(1e-20))) / _FAINT_ATTENTION
    return excess.sign() * (excess.abs() + (excess * excess + 1).sqrt()).log()


def _as_bytes(values: Tensor) -> Tensor:
    return (values * _LEVELS).round_().clamp_(-127, 127).to(torch.int8)
