# `make` builds build/halfpix and its completions. docs/install.md lists the targets and variables.
VERSION := 1.1.0
BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

PACKAGES := libpng libjpeg libisal zlib libexif lcms2 libxxhash jansson
# A folder that needs one more library says so in its packages.mk: see lib/modules.mk.
include $(wildcard lib/*/packages.mk lib/*/*/packages.mk)
MODULE_PACKAGES := $(foreach module,$(MODULES),$(wordlist 2,9,$(subst :, ,$(module))))

# Every build gives the same bits. The first two flags, which follow the user's, see to it: sums keep
# their order, and an FMA happens only where the source writes one. The other two only free the
# vectoriser from errno and traps.
HP_FLOAT := -fno-fast-math -ffp-contract=off -fno-math-errno -fno-trapping-math

# No later flag undoes these everywhere: they also link in code that flushes subnormals to zero.
FAST_MATH := $(filter -Ofast -ffast-math -funsafe-math-optimizations -ffp-model=fast -mdaz-ftz \
	-fdenormal-fp-math%,$(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS))
$(if $(FAST_MATH),$(error $(FAST_MATH) would change the samples; leave it out (-O3 is safe)))

HP_WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2 \
	-Wno-missing-field-initializers
HP_SANITIZE := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all)
HP_CPPFLAGS := -Ilib -I. -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DHP_VERSION='"$(VERSION)"' \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(PACKAGES) $(MODULE_PACKAGES)))
HP_CFLAGS := -std=c11 -pthread $(HP_FLOAT) $(HP_WARNINGS) $(HP_SANITIZE) $(if $(WERROR),-Werror)
HP_LIBS := $(shell $(PKG_CONFIG) --libs $(PACKAGES)) -lm -pthread

# Sources are found at any depth: $(call sources,FOLDERS,PATTERN OF THE FILE'S NAME).
FOLDERS := $(sort $(shell find $(wildcard cmd completions cuda examples lib tests) -type d))
sources = $(wildcard $(addsuffix /$(2),$(filter $(1) $(1:%=%/%),$(FOLDERS))))

# Each isa_NAME.c holds kernels, and is compiled to isa_NAME.SET.o for each instruction set. Only those
# objects may use their set, so the program runs on any processor.
ISA_FLAGS_avx2 := -mavx2 -mfma -mf16c
ISA_FLAGS_avx512 := $(ISA_FLAGS_avx2) -mavx512f -mavx512bw -mavx512dq -mavx512vl
MACHINE := $(shell $(CC) -dumpmachine)
ISAS := $(if $(filter x86_64-%,$(MACHINE)),avx512 avx2) $(if $(filter aarch64-%,$(MACHINE)),neon) scalar
KERNEL_SOURCES := $(call sources,lib,isa_*.c)
# The vector kernels are slow to compile with a sanitizer, so the quick tests take those of another build.
VECTOR_BUILD ?= $(BUILD)
objects_of_kernel = $(patsubst %,$(VECTOR_BUILD)/$(1).%.o,$(filter-out scalar,$(ISAS))) $(BUILD)/$(1).scalar.o
KERNEL_OBJECTS := $(foreach source,$(KERNEL_SOURCES),$(call objects_of_kernel,$(source:.c=)))

MODULE_SOURCES := $(call sources,$(filter lib/%/module,$(FOLDERS)),*.c)
LIB_SOURCES := $(filter-out $(KERNEL_SOURCES) $(MODULE_SOURCES),$(call sources,lib,*.c))
LIB_OBJECTS := $(KERNEL_OBJECTS) $(LIB_SOURCES:%.c=$(BUILD)/%.o)
CMD_SOURCES := $(call sources,cmd,*.c)
CMD_OBJECTS := $(CMD_SOURCES:%.c=$(BUILD)/%.o)

# The library's objects serve the program and the shared library alike.
HP_SHARED := -fPIC -fvisibility=hidden
$(BUILD)/lib/%.o $(BUILD)/cuda/%.o: HP_CFLAGS += $(HP_SHARED)

# The files of these names leave some loops to the vectoriser, which is timid below -O3.
VECTORISED := isa_%.c run_remap.c png_filter.c colour.c samples.c exr_zip.c
VECTORISE = $(if $(SANITIZE),,$(if $(filter $(VECTORISED),$(<F)),-O3))

COMPILE = $(CC) $(HP_CPPFLAGS) $(CPPFLAGS) $(CFLAGS) $(HP_CFLAGS) $(VECTORISE) $(FILE_FLAGS) \
	-MMD -MP -c -o $@ $<
LINK = $(CC) $(CFLAGS) $(LDFLAGS) $(HP_FLOAT) $(HP_SANITIZE) -o $@ $^ $(HP_LIBS)

MAKEFLAGS += --no-builtin-rules
.PHONY: all kernels clean
all: $(BUILD)/halfpix
kernels: $(KERNEL_OBJECTS)

$(BUILD)/halfpix: $(CMD_OBJECTS) $(filter-out $(BUILD)/lib/api/%,$(LIB_OBJECTS))
	$(LINK)

$(BUILD)/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(COMPILE)

# Tracking variables through unrolled loops takes a third of a kernel's compile time, so -g gives them
# only line numbers. CFLAGS=-g2 gives the rest.
LINES_ONLY := $(if $(filter -g,$(CFLAGS)),-g1)
define kernel_rule
$(BUILD)/%.$(1).o: %.c Makefile
	@mkdir -p $$(@D)
	$$(COMPILE) -DHP_FOR_$(1) $(ISA_FLAGS_$(1)) $(LINES_ONLY)
endef
$(foreach isa,$(ISAS),$(eval $(call kernel_rule,$(isa))))

include $(filter-out build/% $(BUILD)/%,$(wildcard */*.mk))

clean:
	rm -rf $(BUILD)

# Only from folders that mirror the sources: other builds may lie under this one.
-include $(wildcard $(FOLDERS:%=$(BUILD)/%/*.d))
