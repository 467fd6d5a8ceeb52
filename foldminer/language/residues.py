"""The residue head: a network from the language model's hidden states to the HMM's emissions."""

from torch import Tensor, nn
from torch.nn import functional

_CHANNELS, _REACH = 128, 2
_LABELS = 6  # three secondary structures, each buried or exposed
_INPUT_DROPOUT, _DROPOUT = 0.3, 0.15


class ResidueHead(nn.Module):
    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.embed = nn.Sequential(nn.Dropout(_INPUT_DROPOUT), nn.Linear(hidden, _CHANNELS))
        self.convolutions = nn.ModuleList(
            nn.Conv1d(_CHANNELS, _CHANNELS, 2 * _REACH + 1, padding=_REACH) for _ in range(3)
        )
        self.emissions = nn.Linear(_CHANNELS, _LABELS)

    def forward(self, hidden: Tensor) -> Tensor:
        return self.emissions(self.features(hidden)).float()

    def features(self, hidden: Tensor) -> Tensor:
        values = self.embed(hidden).T
        for convolution in self.convolutions:
            active = functional.dropout(functional.silu(values), _DROPOUT, self.training)
            values = values + convolution(active)
        return functional.silu(values.T)
