"""Training the pair head: on crops, by Muon, with a running average of the weights."""

import copy
from collections.abc import Sequence

import numpy as np
import torch
from chains import LONGEST, SolvedChain
from readings import Readings
from torch import Tensor
from torch.nn import functional

from foldminer.language.heads import Heads
from foldminer.language.pairs import Block
from foldminer.lattice.restraints import CONTACT_ANGSTROMS
from foldminer.results.prediction import DISTANCE_BINS
from foldminer.structure.geometry import beta_carbons, frames

CHAINS_A_STEP = 3
CROP = 128
WHOLE_CHAINS_FROM = 0.9  # of the steps
LEARNING_RATE, WEIGHT_DECAY, WARM_UP_STEPS, DECAYING_SHARE = 0.003, 0.1, 40, 0.6
FAR_ANGSTROMS, FAR_DIRECTION_WEIGHT, CONTACT_WEIGHT = 20, 0.3, 2
FIRST_BIN, BIN_RATIO = DISTANCE_BINS[0], DISTANCE_BINS[1] / DISTANCE_BINS[0]


def targets(chain: SolvedChain, crop: slice) -> tuple[Tensor, ...]:
    """Distances, directions, the weight of each, and contacts."""
    ca, axes = torch.tensor(chain.ca[crop]), torch.tensor(frames(chain.ca)[crop])
    cb = torch.tensor(beta_carbons(chain.ca, chain.sequence)[crop])
    ways = ca - ca[:, None]
    distances = ways.norm(dim=-1)
    directions = (ways @ axes.mT) / distances[..., None].clamp_min(1e-3)
    positions = torch.arange(len(ca))
    counted = ((positions - positions[:, None]).abs() > 1).float()
    weights = counted * axes.any(dim=(1, 2))[:, None]
    weights *= torch.where(distances < FAR_ANGSTROMS, 1, FAR_DIRECTION_WEIGHT)
    return (
        distances,
        directions,
        counted,
        weights,
        (torch.cdist(cb, cb) < CONTACT_ANGSTROMS).float(),
    )


def losses(
    heads: Heads, pairs: Tensor, distances, directions, counted, weights, contacts
) -> Tensor:
    """Minus the log-likelihood of the distances, the directions and the contacts."""
    logits, pointing, contact_logits = heads.pairs.read_out(pairs)
    bins = torch.arange(logits.shape[-1], device=logits.device)
    place = (distances.clamp_min(1) / FIRST_BIN).log() / float(np.log(BIN_RATIO))
    shared_by_two_bins = (1 - (place.clamp(0, len(bins) - 1)[..., None] - bins).abs()).clamp_min(0)
    of_distances = -(logits.log_softmax(dim=-1) * shared_by_two_bins).sum(dim=-1)
    sureness = (pointing.square().sum(dim=-1) + 1e-4).sqrt()
    normaliser = sureness + torch.log(-torch.expm1(-2 * sureness) / (2 * sureness))
    of_directions = normaliser - (pointing * directions).sum(dim=-1)
    of_contacts = functional.binary_cross_entropy_with_logits(
        contact_logits, contacts, reduction="sum"
    )
    return torch.stack(
        [(of_distances * counted).sum(), (of_directions * weights).sum(), of_contacts]
    )


def fit(
    heads: Heads,
    readings: Readings,
    chains: Sequence[SolvedChain],
    validation: Sequence[SolvedChain],
    steps: int,
) -> None:
    head, device, random = heads.pairs, heads.mean.device, np.random.default_rng(1)
    # Compiled, a step takes half as long. The convolution does not compile for changing sizes.
    Block.convolve = torch.compiler.disable(Block.convolve)
    embed, run_block, score = (
        torch.compile(one, dynamic=True) for one in (head.embed, Block.forward, losses)
    )

    def run(chain: SolvedChain, crop: slice) -> Tensor:
        hidden, maps = readings.get(chain.sequence, crop)
        with torch.autocast(device.type, torch.bfloat16):
            pairs = embed(heads.standardised(hidden), maps)
            for block in head.blocks:
                pairs = run_block(block, pairs)
            return score(heads, pairs, *(one.to(device) for one in targets(chain, crop)))

    outer = ("separations", "distances", "directions", "contacts")
    groups = {True: [], False: []}
    for name, weights in head.named_parameters():
        groups[weights.ndim == 2 and not name.startswith(outer)].append(weights)
    optimisers = (
        torch.optim.Muon(groups[True], weight_decay=WEIGHT_DECAY, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(groups[False], betas=(0.9, 0.98), fused=True),
    )
    average, queue = copy.deepcopy(head), []
    head.train()
    for step in range(steps):
        done = step / steps
        rate = LEARNING_RATE * min(
            (step + 1) / WARM_UP_STEPS, 1, (1 - done) / DECAYING_SHARE + 0.01
        )
        for _ in range(CHAINS_A_STEP):
            queue = queue or list(random.permutation(len(chains)))
            chain = chains[queue.pop()]
            # Few sizes keep the kernels in cache; a size that equals a width would recompile.
            size = min(len(chain.sequence) // 8 * 8, LONGEST if done > WHOLE_CHAINS_FROM else CROP)
            size -= size % 32 == 0
            start = random.integers(len(chain.sequence) - size + 1)
            of_distances, of_directions, of_contacts = run(chain, slice(start, start + size))
            ((of_distances + of_directions + CONTACT_WEIGHT * of_contacts) / size**1.5).backward()
        torch.nn.utils.clip_grad_norm_(head.parameters(), 10)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
            optimiser.zero_grad()
        with torch.no_grad():
            for slow, quick in zip(average.parameters(), head.parameters(), strict=True):
                slow.lerp_(quick, max(0.01, 8 / (step + 8)))
        if step % 250 == 0:
            print(f"step {step} of {steps}", flush=True)
    head.load_state_dict(average.state_dict())
    head.eval()
    with torch.no_grad(), torch.compiler.set_stance("force_eager"):
        each = [run(chain, slice(None)) / len(chain.sequence) ** 2 for chain in validation]
    print("validation losses of distances, directions, contacts:", torch.stack(each).mean(dim=0))
