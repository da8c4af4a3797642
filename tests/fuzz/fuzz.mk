# `make fuzz` runs each libFuzzer target in tests/fuzz for FUZZ_SECONDS; `make fuzz-npy` runs one.
# They need clang. Corpora and findings stay in build/fuzz, so a later run goes on from there.
FUZZ_TARGETS := $(filter-out harness picture,$(basename $(notdir $(wildcard tests/fuzz/*.c))))
FUZZ_SECONDS ?= 600
FUZZ_BUILD := build/fuzz
PYTHON ?= /usr/bin/python3

.PHONY: fuzz fuzzers $(FUZZ_TARGETS:%=fuzz-%)
fuzz: $(FUZZ_TARGETS:%=fuzz-%)

fuzzers:
	$(MAKE) BUILD=$(FUZZ_BUILD) CC=clang CFLAGS='-O1 -g' \
		SANITIZE=address,undefined,fuzzer-no-link $(FUZZ_TARGETS:%=$(FUZZ_BUILD)/fuzz-%)
	PYTHONPATH=tests/cli $(PYTHON) tests/fuzz/seeds.py $(FUZZ_BUILD)/corpus

$(FUZZ_TARGETS:%=fuzz-%): fuzz-%: fuzzers
	$(FUZZ_BUILD)/$@ -max_total_time=$(FUZZ_SECONDS) -max_len=8192 -timeout=60 -malloc_limit_mb=256 \
		-close_fd_mask=3 -artifact_prefix=$(FUZZ_BUILD)/$*- $(FUZZ_BUILD)/corpus/$*

$(FUZZ_TARGETS:%=$(BUILD)/fuzz-%): $(BUILD)/fuzz-%: $(BUILD)/tests/fuzz/%.o \
		$(BUILD)/tests/fuzz/harness.o $(LIB_OBJECTS)
	$(LINK) -fsanitize=fuzzer $(FUZZ_LINK)

# The kernels' paths hardly depend on a file's bytes, and tracing them is slow to build and to run.
$(filter $(FUZZ_BUILD)/%,$(KERNEL_OBJECTS)): HP_CFLAGS += -fno-sanitize=undefined,fuzzer-no-link

$(BUILD)/fuzz-chain: FUZZ_LINK := -Wl,--wrap=open64,--wrap=access
$(BUILD)/fuzz-pnm $(BUILD)/fuzz-pfm $(BUILD)/fuzz-bmp: $(BUILD)/tests/fuzz/picture.o
$(BUILD)/fuzz-png: $(BUILD)/tests/unit/png_oracle.o
$(BUILD)/fuzz-heif: $(addprefix $(BUILD)/lib/codecs/heif/module/,heif_layout.o hevc_check.o)
$(BUILD)/fuzz-quantiser: $(addprefix $(BUILD)/lib/codecs/,avif/module/av1_quantiser.o webp/module/webp_quality.o)
$(BUILD)/fuzz-tiff $(BUILD)/fuzz-exr: $(BUILD)/fuzz-%: $(BUILD)/tests/fuzz/picture.o | $(MODULE_FILE)
$(BUILD)/fuzz-tiff $(BUILD)/fuzz-exr: FUZZ_LINK := -rdynamic -fsanitize-link-c++-runtime -lstdc++
