"""Loads images and tensors and runs a chain of steps on them, with the bits of the halfpix program.

chain = halfpix.Chain("preset imagenet then convert-fp16")
x = chain("photo.jpg")
xs = chain.batch(["a.jpg", "b.jpg"])
"""

from . import functional
from ._chain import Chain, Description, batch, size
from ._library import Error, version
from ._processor import Processor

__all__ = [
    "Chain",
    "Description",
    "Error",
    "Processor",
    "__version__",
    "batch",
    "functional",
    "size",
]
__version__ = version()
del version

# Tracebacks and pickles then use the public names.
Chain.__module__ = Description.__module__ = Error.__module__ = Processor.__module__ = __name__
