# The CUDA back end, built where nvcc is found unless CUDA=0.

# sudo drops the PATH to nvcc and the variables that make was given, so `make install` goes on with
# the settings of the last build. So do the quick tests, which do without CUDA if there was none.
GPU_SETTINGS := $(BUILD)/cuda/settings
$(if $(filter install,$(MAKECMDGOALS))$(QUICK),$(eval $(file <$(GPU_SETTINGS))))

# A wheel is for passing on, so NVIDIA's runtime, which is not free software, goes in only on request.
NVCC ?= nvcc
CUDA ?= $(if $(SANITIZE)$(QUICK)$(filter wheel,$(MAKECMDGOALS)),0,$(if $(shell command -v $(NVCC)),1,0))

GPU_C := $(filter-out cuda/absent.c,$(call sources,cuda,*.c))
GPU_KERNELS := $(call sources,cuda,*.cu)

ifeq ($(CUDA),0)
GPU_OBJECTS := $(BUILD)/cuda/absent.o
else
GPU_OBJECTS := $(GPU_C:%.c=$(BUILD)/%.o) $(GPU_KERNELS:%.cu=$(BUILD)/%.o)

# Code for one architecture also runs on its later minor versions: sm_80 on sm_89, and so on.
ifndef CUDA_ARCHS
CUDA_ARCHS := $(filter 75 80 90 100 110 120,$(subst sm_,,$(shell $(NVCC) --list-gpu-code)))
endif
# The kernels use nothing newer than the oldest, so its PTX serves to make them all, and is kept for
# GPUs still to come.
comma := ,
GPU_PTX := compute_$(firstword $(shell printf '%s\n' $(CUDA_ARCHS) | sort -n))
GPU_CODE := $(subst $() ,,$(CUDA_ARCHS:%=sm_%$(comma)))$(GPU_PTX)

# The same bits as on the CPU: no FMA but those written out, true division and roots, subnormals.
NVCC_FLAGS := -std=c++17 -O2 --fmad=false --prec-div=true --prec-sqrt=true --ftz=false \
	-arch=$(GPU_PTX) -Xptxas=--warn-on-spills,--warn-on-local-memory-usage \
	-Xcompiler=-Wall,-Wno-unknown-pragmas,-ffp-contract=off,-fno-exceptions,-fno-threadsafe-statics \
	$(HP_SHARED:%=-Xcompiler=%)

# Toolkits differ in where they keep their headers and libraries, and nvcc knows.
nvcc_setting = $(subst ",,$(shell $(NVCC) --dryrun -c none.cu 2>&1 | sed -n 's/^.. $(1)=//p'))
GPU_LIBS = $(call nvcc_setting,LIBRARIES) -lcudart_static -ldl -lrt
$(GPU_C:%.c=$(BUILD)/%.o): FILE_FLAGS = $(patsubst -I%,-isystem %,$(call nvcc_setting,INCLUDES))

# What nvcc says, of spills and the stack too, is kept for tests/gpu/check-nvcc.
$(BUILD)/cuda/%.o: cuda/%.cu cuda/cuda.mk $(GPU_SETTINGS)
	@mkdir -p $(@D)
	$(NVCC) -Ilib -I. $(NVCCFLAGS) $(NVCC_FLAGS) -code=$(GPU_CODE) -Xfatbin=-compress-all --threads=0 \
		-MMD -MP -c -o $@ $< 2>$(@:.o=.log); status=$$?; cat $(@:.o=.log) >&2; exit $$status

$(BUILD)/cuda/%.ptx: cuda/%.cu $(BUILD)/cuda/%.o
	$(NVCC) -Ilib -I. $(NVCCFLAGS) $(NVCC_FLAGS) --ptx -o $@ $<
endif

# Rewritten only when it would differ, so that a change of settings rebuilds what it must.
.PHONY: always
print_gpu_settings = printf '%s ?= %s\n' CUDA '$(CUDA)' $(if $(filter-out 0,$(CUDA)), \
	NVCC "$$(command -v $(NVCC))" CUDA_ARCHS '$(CUDA_ARCHS)' NVCCFLAGS '$(NVCCFLAGS)')
$(GPU_SETTINGS): always
	@mkdir -p $(@D)
	@$(print_gpu_settings) | cmp -s - $@ || $(print_gpu_settings) >$@
$(BUILD)/cuda/absent.o: $(GPU_SETTINGS)

$(BUILD)/halfpix: $(GPU_OBJECTS)
$(BUILD)/halfpix: private HP_LIBS += $(GPU_LIBS)

# The libraries load the back end as a module, so that it costs nothing until a GPU is asked for.
# Without CUDA, the module only says so.
GPU_MODULE := $(BUILD)/halfpix-$(VERSION)/halfpix-cuda.so
GPU_MODULE_NEEDS := $(filter $(BUILD)/lib/core/% $(BUILD)/lib/plan/%,$(LIB_OBJECTS))
$(GPU_MODULE): $(GPU_OBJECTS) $(GPU_MODULE_NEEDS)
$(GPU_MODULE): private HP_LIBS = $(GPU_LIBS) -lm -pthread

include $(wildcard tests/gpu/shim/shim.mk)
