# `make` builds the program, its completions, the libraries and the modules. docs/install.md lists the
# targets and variables.
VERSION := 2.0.0
BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

# Sources are found at any depth: $(call sources,FOLDERS,PATTERN OF THE FILE'S NAME).
FOLDERS := $(sort $(shell find $(wildcard cmd completions cuda examples lib tests) -type d))
sources = $(wildcard $(addsuffix /$(2),$(filter $(1) $(1:%=%/%),$(FOLDERS))))

# The libraries of the program and of libhalfpix, as pkg-config names them.
PACKAGES := libpng libjpeg libisal zlib lcms2 libxxhash jansson

# Each folder lib/.../NAME/module is built into halfpix-NAME.so, if the libraries that it needs are there.
NEEDS_avif := libavif >= 0.11
NEEDS_exr := OpenEXR >= 3.1
NEEDS_heif := libde265
NEEDS_tar := libarchive
NEEDS_tiff := libtiff-4 >= 4.5
NEEDS_webp := libwebpdemux libwebpmux libwebp
# giflib has no file for pkg-config.
HEADER_gif := gif_lib.h
LIBS_gif := -lgif

MODULE_FOLDERS := $(filter lib/%/module,$(FOLDERS))
ALL_MODULES := $(notdir $(MODULE_FOLDERS:/module=))
if_buildable = $(shell $(if $(NEEDS_$(1)),$(PKG_CONFIG) --exists '$(NEEDS_$(1))' &&) \
	$(if $(HEADER_$(1)),$(CC) $(CPPFLAGS) -E -include $(HEADER_$(1)) -xc /dev/null >/dev/null 2>&1 &&) echo $(1))
MODULES := $(foreach name,$(ALL_MODULES),$(call if_buildable,$(name)))
ALL_PACKAGES := $(PACKAGES) $(foreach name,$(MODULES),$(NEEDS_$(name)))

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
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags '$(ALL_PACKAGES)')) \
	-DHP_MULTIARCH='"$(shell $(CC) -print-multiarch 2>/dev/null)"'
HP_CFLAGS := -std=c11 -pthread $(HP_FLOAT) $(HP_WARNINGS) $(HP_SANITIZE) $(if $(WERROR),-Werror)
HP_LIBS := $(shell $(PKG_CONFIG) --libs $(PACKAGES)) -lm -pthread -ldl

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

MODULE_SOURCES := $(call sources,$(MODULE_FOLDERS),*.c)
LIB_SOURCES := $(filter-out $(KERNEL_SOURCES) $(MODULE_SOURCES),$(call sources,lib,*.c))
LIB_OBJECTS := $(KERNEL_OBJECTS) $(LIB_SOURCES:%.c=$(BUILD)/%.o)
CMD_SOURCES := $(call sources,cmd,*.c)
CMD_OBJECTS := $(CMD_SOURCES:%.c=$(BUILD)/%.o)
PROGRAM_OBJECTS := $(CMD_OBJECTS) $(filter-out $(BUILD)/lib/api/%,$(LIB_OBJECTS))

# The library's objects serve the program and the shared library alike.
HP_SHARED := -fPIC -fvisibility=hidden
$(BUILD)/lib/%.o $(BUILD)/cuda/%.o: HP_CFLAGS += $(HP_SHARED)

# The files of these names leave some loops to the vectoriser, which is timid below -O3.
VECTORISED := isa_%.c run_remap.c png_filter.c colour.c samples.c exr_zip.c sine.c taps.c
VECTORISE = $(if $(SANITIZE),,$(if $(filter $(VECTORISED),$(<F)),-O3))

COMPILE = $(CC) $(HP_CPPFLAGS) $(CPPFLAGS) $(CFLAGS) $(HP_CFLAGS) $(VECTORISE) $(FILE_FLAGS) \
	-MMD -MP -c -o $@ $<
LINKER = $(CC) $(CFLAGS) $(LDFLAGS) $(HP_FLOAT) $(HP_SANITIZE)
LINK = $(LINKER) -o $@ $^ $(HP_LIBS)

MAKEFLAGS += --no-builtin-rules
# In a rule's prerequisites, $$(...) waits until the rule is used, and so can read its stem, $$*.
.SECONDEXPANSION:
.PHONY: all kernels clean always
all: $(BUILD)/halfpix
kernels: $(KERNEL_OBJECTS)

$(BUILD)/halfpix: $(PROGRAM_OBJECTS)
	$(LINK)

$(BUILD)/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(COMPILE)

# Tracking variables through unrolled loops takes a third of a kernel's compile time, so -g gives them
# only line numbers. CFLAGS=-g2 gives the rest.
LINES_ONLY := $(if $(filter -g,$(CFLAGS)),-g1)
STEM_ISA = $(subst .,,$(suffix $*))
KERNEL_FLAGS = -DHP_FOR_$(STEM_ISA) $(ISA_FLAGS_$(STEM_ISA))
$(filter $(BUILD)/lib/%,$(KERNEL_OBJECTS)): $(BUILD)/%.o: $$(basename $$*).c Makefile
	@mkdir -p $(@D)
	$(COMPILE) $(KERNEL_FLAGS) $(LINES_ONLY)

# libhalfpix, shared and static. Both export only the names in api/halfpix.h.
SONAME := libhalfpix.so.1
LIBRARIES := $(BUILD)/$(SONAME) $(BUILD)/libhalfpix.so $(BUILD)/libhalfpix.a
OBJCOPY ?= objcopy

all: $(LIBRARIES)

$(BUILD)/$(SONAME): $(LIB_OBJECTS) lib/api/halfpix.map
	$(LINKER) -shared -Wl,-soname,$(SONAME) \
		-Wl,--version-script=lib/api/halfpix.map -o $@ $(LIB_OBJECTS) $(HP_LIBS)

$(BUILD)/libhalfpix.so: $(BUILD)/$(SONAME)
	ln -sf $(SONAME) $@

# objcopy can hide names only in machine code, which objects made for link-time optimisation lack.
$(BUILD)/lib/%.o: HP_CFLAGS += $(if $(filter -flto%,$(CC) $(CFLAGS)),-fno-lto)

# The objects become one, so that the library's own names can be hidden from the program's.
$(BUILD)/libhalfpix.a: $(LIB_OBJECTS)
	$(CC) -r -nostdlib -o $(@:.a=.o) $^
	$(OBJCOPY) --localize-hidden $(@:.a=.o)
	rm -f $@
	$(AR) rcs $@ $(@:.a=.o)

# The completions for bash and zsh. They are made from the tables that the parser and the help use,
# by a program that has to run on the machine that builds it.
COMPLETIONS := $(BUILD)/completions/halfpix $(BUILD)/completions/_halfpix

all: $(COMPLETIONS)

$(BUILD)/completions/table: $(BUILD)/completions/table.o \
		$(filter-out %/main.o,$(CMD_OBJECTS)) $(LIB_OBJECTS) $(BUILD)/cuda/absent.o
	$(LINK)

$(BUILD)/completions/halfpix: FIRST_LINE := \# Completions of halfpix for bash.
$(BUILD)/completions/halfpix: completions/bash.bash
$(BUILD)/completions/_halfpix: FIRST_LINE := \#compdef halfpix
$(BUILD)/completions/_halfpix: completions/zsh.zsh
$(COMPLETIONS): $(BUILD)/completions/table completions/suggest.bash
	{ printf '%s\n' '$(FIRST_LINE)' '_halfpix_table() {' "cat <<'END'" && $< && \
		printf '%s\n' END '}' && cat $(filter-out $<,$^); } >$@.part
	mv $@.part $@

include lib/modules.mk cuda/cuda.mk python/python.mk packaging/packaging.mk tests/tests.mk

clean:
	rm -rf $(BUILD)

# Only from folders that mirror the sources: other builds may lie under this one.
-include $(wildcard $(FOLDERS:%=$(BUILD)/%/*.d))
