# `make` builds build/halfpix and its completions. docs/install.md lists the targets and variables.
VERSION := 1.0.0
BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

PACKAGES := libpng libjpeg libisal zlib libexif lcms2 libxxhash jansson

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
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(PACKAGES)))
HP_CFLAGS := -std=c11 -pthread $(HP_FLOAT) $(HP_WARNINGS) $(HP_SANITIZE) $(if $(WERROR),-Werror)
HP_LIBS := $(shell $(PKG_CONFIG) --libs $(PACKAGES)) -lm -pthread

# Only these files may use their instruction set, so the program runs on any processor.
ISA_FLAGS_avx2 := -mavx2 -mfma -mf16c
ISA_FLAGS_avx512 := $(ISA_FLAGS_avx2) -mavx512f -mavx512bw -mavx512dq -mavx512vl
MACHINE := $(shell $(CC) -dumpmachine)
ISAS := scalar $(if $(filter x86_64-%,$(MACHINE)),avx2 avx512) \
	$(if $(filter aarch64-%,$(MACHINE)),neon)

LIB_SOURCES := $(filter-out lib/cpu/isa_%,$(wildcard lib/*/*.c)) $(ISAS:%=lib/cpu/isa_%.c)
LIB_OBJECTS := $(LIB_SOURCES:%.c=$(BUILD)/%.o)
CMD_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard cmd/*.c))
LINK = $(CC) $(CFLAGS) $(LDFLAGS) $(HP_FLOAT) $(HP_SANITIZE) -o $@ $^ $(HP_LIBS)

.PHONY: all clean
all: $(BUILD)/halfpix

$(BUILD)/halfpix: $(CMD_OBJECTS) $(LIB_OBJECTS)
	$(LINK)

$(BUILD)/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(HP_CPPFLAGS) $(CPPFLAGS) $(CFLAGS) $(HP_CFLAGS) $(FILE_FLAGS) -MMD -MP -c -o $@ $<

# These leave some loops to the vectoriser, which is timid below -O3.
VECTORISE := $(if $(SANITIZE),,-O3)
$(BUILD)/lib/cpu/isa_%.o: FILE_FLAGS = $(VECTORISE) $(ISA_FLAGS_$(@F:isa_%.o=%))
$(addprefix $(BUILD)/lib/,cpu/run_remap.o io/png_filter.o io/colour.o io/npy_decode.o): \
	FILE_FLAGS = $(VECTORISE)

include $(wildcard */*.mk)

clean:
	rm -rf $(BUILD)

-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d)
