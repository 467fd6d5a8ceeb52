"""The rows of a database query, through SQLAlchemy."""

from pathlib import Path
from typing import Any

from foldminer._io.rows import JOINT
from foldminer._io.table import Table
from foldminer._io.text import printable
from foldminer.errors import InputError, OptionError


def query_table(url: str, query: str) -> Table:
    """Nothing is committed, and no message shows the password."""
    try:
        import sqlalchemy
    except ImportError:
        raise OptionError("a query needs SQLAlchemy: install foldminer[sql]") from None

    engine = _engine(sqlalchemy, url)
    try:
        with engine.connect() as connection:
            if engine.name == "sqlite":
                connection.exec_driver_sql("PRAGMA query_only = ON")
            connection.execution_options(postgresql_readonly=True, no_parameters=True)
            result = connection.exec_driver_sql(query)
            rows = [JOINT.join("" if one is None else str(one) for one in row) for row in result]
            return Table("the query's result", list(result.keys()), enumerate(rows, 1))
    except sqlalchemy.exc.SQLAlchemyError as error:
        reason = str(getattr(error, "orig", None) or error).strip().splitlines()[0]
        raise InputError(f"the query failed: {printable(reason)}") from None
    finally:
        engine.dispose()


def _engine(sqlalchemy: Any, url: str) -> Any:
    try:
        address = sqlalchemy.make_url(url)
        engine = sqlalchemy.create_engine(address)
    except (sqlalchemy.exc.ArgumentError, ValueError):
        raise OptionError(
            "with a query, the table must be a database URL, such as sqlite:///data.db "
            "or postgresql://user@host/database"
        ) from None
    except ImportError as error:
        raise OptionError(f"this database needs the driver {error.name}; install it") from None
    is_file = engine.name == "sqlite" and "uri" not in address.query
    if is_file and not Path(address.database or "").is_file():  # SQLite would create it
        raise InputError(f"{printable(str(address.database))}: no such database file")
    return engine
