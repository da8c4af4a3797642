# Tests of the library and the Python package on device memory, which the shim provides. Each
# test_*.c is a cmocka program. Python cannot load a library that is built with a sanitizer.
DEVICE_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(call sources,tests/device,test_*.c))
TEST_PROGRAMS += $(DEVICE_PROGRAMS) $(if $(SANITIZE),,tests/device/device_python.bats)
TIDY_SOURCES += $(call sources,tests/device,*.c)

$(BUILD)/tests/device/%: private HP_CPPFLAGS += -Ilib/api -Itests/gpu/shim
$(DEVICE_PROGRAMS): %: %.o $(SHIM_LIBRARY) \
		$(addprefix $(BUILD)/tests/,device/device.o host/host.o host/arrays.o host/stride_cases.o) \
		| $(SHIM_MODULE)
	$(LINK) $(abspath $(SHIM_MODULE)) -Wl,-rpath,$(abspath $(dir $(SHIM_LIBRARY))) -lcmocka

$(call results_of,device_python.bats): python-cuda-host
