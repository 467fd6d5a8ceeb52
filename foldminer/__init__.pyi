from . import mining as mining
from .api.folding import fold as fold
from .api.folding import fold_many as fold_many
from .api.frames import to_frame as to_frame
from .api.landscapes import designing_sequences as designing_sequences
from .api.landscapes import landscape as landscape
from .api.landscapes import landscapes as landscapes
from .api.proteins import annotate as annotate
from .api.proteins import classify as classify
from .api.scoring import score as score
from .descriptors import describe as describe
from .errors import FoldminerWarning as FoldminerWarning
from .errors import InputError as InputError
from .errors import OptionError as OptionError
from .results.fold import Fold as Fold
from .results.landscape import Landscape as Landscape
from .results.protein import Annotation as Annotation
from .results.protein import Classification as Classification
from .scoring.results import Score as Score
from .scoring.results import Scores as Scores
from .sequences import Record as Record
from .sequences import read_fasta as read_fasta
from .thermo.plot import plot_landscape as plot_landscape

__version__: str
