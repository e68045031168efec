"""Engines turn tokens into a model's outputs. Every subclass of Engine in this folder is found."""

import importlib
import pkgutil

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
