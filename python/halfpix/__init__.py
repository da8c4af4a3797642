"""Loads images and tensors and runs a chain of steps on them, with the bits of the halfpix program.

chain = halfpix.Chain("preset imagenet then convert-fp16")
x = chain("photo.jpg")
xs = chain.batch(["a.jpg", "b.jpg"])
"""

from ._chain import Chain
from ._library import Error, version

__all__ = ["Chain", "Error", "__version__"]
__version__ = version()
del version

# Tracebacks and pickles then use the public names.
Chain.__module__ = Error.__module__ = __name__
