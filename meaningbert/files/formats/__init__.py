"""One module for each file format. Every subclass of Format in this folder is found."""

import importlib
import pkgutil

from ..table import Format

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")

FORMATS = [kind() for kind in Format.__subclasses__()]
BY_SUFFIX = {suffix: format for format in FORMATS for suffix in format.suffixes}
