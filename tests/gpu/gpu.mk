# The tests of the CUDA back end, and the bundle that takes them to a GPU.
GPU_TEST := $(BUILD)/tests/gpu/test_gpu
GPU_TEST_OBJECTS := $(GPU_TEST).o $(CASE_OBJECTS)

TEST_PROGRAMS += $(GPU_TEST)_host
$(call results_using,cuda-host): $(BUILD)/halfpix-cuda-host
TIDY_SOURCES += $(call sources,cuda tests/gpu,*.c)
$(BUILD)/cuda/%.tidy: CPPFLAGS += -Itests/gpu/shim

$(GPU_TEST)_host: $(GPU_TEST_OBJECTS) $(SHIM_OBJECTS)
	$(LINK) -lstdc++

ifneq ($(CUDA),0)
TEST_PROGRAMS += $(BUILD)/tests/gpu/test_nvcc
$(BUILD)/tests/gpu/test_nvcc: $(GPU_KERNELS:%.cu=$(BUILD)/%.ptx)
	@mkdir -p $(@D)
	printf '#!/bin/sh\nexec tests/gpu/check-nvcc $^\n' >$@
	chmod +x $@
endif

# Both bundles hold the same but for the back end; the second is for trying the first's scripts.
# Their programs find their libraries through an RPATH, which also serves those libraries' own.
BUNDLE_FLAGS = -s -Wl,--disable-new-dtags,-rpath,'$$ORIGIN/../lib' -Wl,--as-needed
BUNDLES := $(BUILD)/gpu-bundle $(BUILD)/gpu-bundle-host

$(BUILD)/gpu-bundle/bin/halfpix $(BUILD)/gpu-bundle/bin/test_gpu: $(GPU_OBJECTS)
$(BUILD)/gpu-bundle-host/bin/halfpix $(BUILD)/gpu-bundle-host/bin/test_gpu: $(SHIM_OBJECTS)
$(BUNDLES:%=%/bin/halfpix): $(CMD_OBJECTS) $(LIB_OBJECTS)
$(BUNDLES:%=%/bin/test_gpu): $(GPU_TEST_OBJECTS)
$(BUNDLES:%=%/bin/halfpix) $(BUNDLES:%=%/bin/test_gpu):
	@mkdir -p $(@D)
	$(LINK) $(BUNDLE_FLAGS) $(if $(filter %-host/bin,$(@D)),-lstdc++,$(GPU_LIBS))

.PHONY: gpu-bundle gpu-bundle-host
gpu-bundle: python
gpu-bundle-host: python-cuda-host
gpu-bundle gpu-bundle-host: %: $(BUILD)/%/bin/halfpix $(BUILD)/%/bin/test_gpu
	$(if $(filter gpu-bundle0,$@$(CUDA)),$(error the bundle needs nvcc))
	scripts/gpu-bundle $(BUILD)/$@ $(BUILD)/$(if $(filter %-host,$@),cuda-host/)python/halfpix

# Python cannot load a library that is built with a sanitizer.
TEST_PROGRAMS += $(if $(SANITIZE),,tests/gpu/gpu_check.bats)
$(call results_of,gpu_check.bats): gpu-bundle-host
