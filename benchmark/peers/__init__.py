"""The libraries that halfpix's kernels are timed against, a module each.

A module's `methods(work, size)` lists the ways in which its library can do that work on an input
of those sides. The list is empty if the library would compute something else.
"""
