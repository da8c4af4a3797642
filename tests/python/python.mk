# The Python package's tests. Python cannot load a library that is built with a sanitizer.
TEST_PROGRAMS += $(if $(SANITIZE),,tests/python/python.bats)
$(call results_of,python.bats): python
