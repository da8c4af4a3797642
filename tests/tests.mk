# What scripts/test and scripts/lint build and run in one BUILD folder. Each tests/unit/test_*.c is a
# cmocka program.
#
# A tests/*/*.mk may add to TEST_PROGRAMS (suites that print TAP) and to TIDY_SOURCES. It gives a
# program to the suites in tests/cli that mention it with a rule like: $(call results_using,PATTERN): PROGRAM
UNIT_SOURCES := $(call sources,tests/unit,test_*.c)
UNIT_PROGRAMS := $(UNIT_SOURCES:%.c=$(BUILD)/%)
UNIT_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter-out $(UNIT_SOURCES),$(call sources,tests/unit,*.c)))
TEST_PROGRAMS += $(UNIT_PROGRAMS)
TIDY_SOURCES += $(LIB_SOURCES) $(MODULE_SOURCES) $(CMD_SOURCES) \
	$(call sources,completions tests/faults tests/fuzz tests/modules tests/unit,*.c)

CLI_SUITES := $(call sources,tests/cli,*.bats) $(call sources,tests/cli,test_*.py)
# Running a suite makes its result, a file of TAP.
results_of = $(patsubst %,$(BUILD)/results/%.tap,$(basename $(notdir $(1))))
results_using = $(call results_of,$(shell grep -lE '$(1)' $(CLI_SUITES) </dev/null))

# Random cases, and all that runs them on the CPU (tests/unit/cases.h, run.h), for the tests of any
# back end. Presets are left out, since they need Jansson.
CASE_OBJECTS := $(addprefix $(BUILD)/tests/unit/,cases.o case_steps.o run.o views.o) \
	$(KERNEL_OBJECTS) $(filter-out %/model_step.o %/preset.o %/steps.o, \
		$(filter $(addprefix $(BUILD)/lib/,core/% plan/% options/% steps/% cpu/%),$(LIB_OBJECTS)))

# This one needs no library, so it cross-compiles: make CC=... BUILD=... PKG_CONFIG=true LDFLAGS=-static
KERNEL_TEST := $(BUILD)/tests/unit/test_kernels
$(KERNEL_TEST): HP_LIBS = -lm -pthread
$(KERNEL_TEST): $(KERNEL_TEST).o $(CASE_OBJECTS)
	$(LINK)

$(filter-out $(KERNEL_TEST),$(UNIT_PROGRAMS)): %: %.o $(UNIT_OBJECTS) $(LIB_OBJECTS)
	$(LINK) -lcmocka

# Small modules, in the folder where the unit tests look for their own.
TEST_MODULE := $(BUILD)/tests/unit/$(MODULE_FOLDER)/halfpix-%.so
TEST_MODULES := $(patsubst %,$(TEST_MODULE),slow stale tiny)
$(BUILD)/tests/unit/test_codecs $(BUILD)/tests/unit/test_modules: | $(TEST_MODULES)
$(BUILD)/tests/modules/%.o: HP_CFLAGS += $(HP_SHARED)
$(TEST_MODULES): $(TEST_MODULE): $(BUILD)/tests/modules/%.o $(MODULE_SUPPORT)
	@mkdir -p $(@D)
	$(LINK_MODULE)

# halfpix with faults on demand.
$(call results_using,faulty|each_fault): $(BUILD)/halfpix-faulty
$(BUILD)/halfpix-faulty: $(BUILD)/tests/faults/faults.o $(CMD_OBJECTS) $(LIB_OBJECTS) \
		$(BUILD)/cuda/absent.o
	$(LINK) -Wl,--wrap=write,--wrap=pwrite64,--wrap=read,--wrap=pread64,--wrap=rename

# On x86, the NEON kernels are cross-compiled and run under qemu-user. An Arm machine tests its own.
ifneq ($(if $(SANITIZE),,$(filter x86_64-%,$(MACHINE))),)
TEST_PROGRAMS += tests/neon/test_neon

.PHONY: neon-kernel-test
tests/neon/test_neon: $(KERNEL_TEST) neon-kernel-test
neon-kernel-test:
	$(MAKE) CC=aarch64-linux-gnu-gcc BUILD=build/aarch64 PKG_CONFIG=true LDFLAGS=-static CUDA=0 \
		CFLAGS=-O2 build/aarch64/tests/unit/test_kernels
endif

include $(wildcard tests/*/*.mk)

SUITES := $(TEST_PROGRAMS) $(CLI_SUITES)
suite_named = $(filter %/$(1) %/$(1).py %/$(1).bats,$(SUITES))
$(call results_of,$(filter %.py %.bats,$(SUITES))): all
$(sort $(call results_of,$(SUITES))): $(BUILD)/results/%.tap: $$(call suite_named,$$*) always
	$(if $(word 2,$(call suite_named,$*)),$(error two suites have one name: $(call suite_named,$*)))
	@HALFPIX=$(BUILD)/halfpix tests/run-suite $< $@

# `make suites` runs those whose names match a pattern in ONLY and none in EXCEPT. The ones that take
# longest start first, so that the short ones fill the cores at the end.
ONLY ?= %
LONGEST := pinned test_then test_faults test_examples
SUITE_NAMES := $(filter-out $(EXCEPT),$(filter $(ONLY),$(basename $(notdir $(SUITES)))))
.PHONY: suites tidy
suites: $(call results_of,$(filter $(SUITE_NAMES),$(LONGEST)) $(SUITE_NAMES))
	@: $(foreach name,$(LONGEST),$(if $(call suite_named,$(name)),,$(error LONGEST names no suite: $(name))))

# A stamp per file, and for kernels per instruction set, so that only what changed is checked again.
tidy: $(KERNEL_OBJECTS:.o=.tidy) $(TIDY_SOURCES:%.c=$(BUILD)/%.tidy)

TIDY_FLAGS = $(HP_CPPFLAGS) $(CPPFLAGS) -std=c11 $(if $(STEM_ISA),$(KERNEL_FLAGS))
$(BUILD)/%.tidy: $$(basename $$*).c .clang-tidy
	@mkdir -p $(@D)
	$(CC) $(TIDY_FLAGS) -MM -MP -MT $@ -MF $@.d $<
	clang-tidy --quiet $< -- $(TIDY_FLAGS) $(HP_WARNINGS) -fno-caret-diagnostics
	@touch $@
