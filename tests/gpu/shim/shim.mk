# The back end's sources, built against a stand-in for CUDA's headers and runtime.
GPU_CXX_WARNINGS := $(filter-out %-prototypes,$(HP_WARNINGS)) $(if $(WERROR),-Werror)
SHIM_OBJECTS := $(patsubst %,$(BUILD)/%.shim.o,$(GPU_KERNELS) \
	$(filter-out cuda/current.c,$(GPU_C)) $(wildcard tests/gpu/shim/*.cpp))

$(BUILD)/%.c.shim.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) -Itests/gpu/shim $(HP_CPPFLAGS) $(CPPFLAGS) $(CFLAGS) $(HP_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/%.shim.o: % Makefile
	@mkdir -p $(@D)
	$(CXX) -Itests/gpu/shim -Ilib -I. $(CPPFLAGS) $(CFLAGS) $(LINES_ONLY) -std=c++17 -pthread $(HP_FLOAT) \
		$(HP_SHARED) -fno-strict-aliasing \
		$(GPU_CXX_WARNINGS) $(HP_SANITIZE) -MMD -MP -x c++ -c -o $@ $<

$(BUILD)/halfpix-cuda-host: $(CMD_OBJECTS) $(LIB_OBJECTS) $(SHIM_OBJECTS)
	$(LINK) -lstdc++

# A copy of the shared library, which finds this module beside it. The module also exports the shim,
# so that a test can make device memory and streams.
SHIM_LIBRARY := $(BUILD)/cuda-host/libhalfpix.so.1
SHIM_MODULE := $(GPU_MODULE:$(BUILD)/%=$(BUILD)/cuda-host/%)

$(SHIM_LIBRARY): $(BUILD)/libhalfpix.so.1
	install -D $< $@

$(SHIM_MODULE): $(BUILD)/lib/pipeline/cuda/module/cuda_module.o $(SHIM_OBJECTS) $(GPU_MODULE_NEEDS)
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-Bsymbolic -lstdc++
$(SHIM_MODULE): private HP_LIBS = -lm -pthread
