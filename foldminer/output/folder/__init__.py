"""The results folder: tables that grow as records finish, and what is made from them at the end."""

from foldminer.output.folder.finishing import finish
from foldminer.output.folder.growing import ResultsFolder
from foldminer.output.folder.manifest import Manifest
from foldminer.output.folder.opening import open_folder

__all__ = ["Manifest", "ResultsFolder", "finish", "open_folder"]
