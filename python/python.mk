# `make python` lays the Python package out in $(BUILD)/python, where PYTHONPATH can find it and from
# where pip packs it. `make wheel` makes a wheel that runs on other machines, in $(BUILD)/wheel.
PYTHON_PACKAGE := $(BUILD)/python/halfpix
PYTHON_PROGRAM := $(BUILD)/python/program/halfpix

.PHONY: python python-cuda-host wheel

# The package's program has no CUDA, whatever the build's own has.
$(PYTHON_PROGRAM): $(PROGRAM_OBJECTS) $(BUILD)/cuda/absent.o
	@mkdir -p $(@D)
	$(LINK)

# It is copied afresh, so that no file of an earlier build stays in it.
python: $(PYTHON_PROGRAM) $(BUILD)/$(SONAME) modules
	rm -rf $(PYTHON_PACKAGE)
	install -D -m 644 -t $(PYTHON_PACKAGE) python/halfpix/*.py python/halfpix/py.typed
	install -D -m 755 -t $(PYTHON_PACKAGE)/_native $(PYTHON_PROGRAM) $(BUILD)/$(SONAME)
	install -D -m 755 -t $(PYTHON_PACKAGE)/_native/$(MODULE_FOLDER) $(MODULE_FILES)

# For tests: the same in $(BUILD)/cuda-host/python, with the shim's module in place of CUDA's.
python-cuda-host: python $(SHIM_MODULE)
	rm -rf $(BUILD)/cuda-host/python
	mkdir $(BUILD)/cuda-host/python
	cp -R $(PYTHON_PACKAGE) $(BUILD)/cuda-host/python
	cp $(SHIM_MODULE) $(BUILD)/cuda-host/python/halfpix/_native/$(MODULE_FOLDER)

wheel: python
	MAKEFLAGS= CUDA=$(CUDA) python/make-wheel $(BUILD)
