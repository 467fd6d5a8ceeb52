from .cooccurrence import contact_cooccurrence as contact_cooccurrence
from .row import COLUMNS as COLUMNS
from .row import describe as describe
from .row import describe_fold as describe_fold
