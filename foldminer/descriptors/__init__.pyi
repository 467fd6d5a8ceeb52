from .cooccurrence import contact_cooccurrence as contact_cooccurrence
from .patterns import principal_patterns as principal_patterns
from .row import COLUMNS as COLUMNS
from .row import describe as describe
from .row import describe_fold as describe_fold
from .row import prediction_columns as prediction_columns
