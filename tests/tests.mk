# What scripts/test and scripts/lint build and run in one BUILD folder. Each tests/unit/test_*.c is a
# cmocka program.
#
# A tests/*/*.mk may add to TEST_PROGRAMS (suites that print TAP) and to TIDY_SOURCES. It gives a
# program to the .bats files that mention it with a rule like: $(call results_using,PATTERN): PROGRAM
UNIT_SOURCES := $(call sources,tests/unit,test_*.c)
UNIT_PROGRAMS := $(UNIT_SOURCES:%.c=$(BUILD)/%)
UNIT_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter-out $(UNIT_SOURCES),$(call sources,tests/unit,*.c)))
TEST_PROGRAMS += $(UNIT_PROGRAMS)
TIDY_SOURCES += $(LIB_SOURCES) $(CMD_SOURCES) $(call sources,tests/unit,*.c)

CLI_SUITES := $(call sources,tests/cli,*.bats) $(call sources,tests/cli,test_*.py)
# Running a suite makes its result, a file of TAP.
results_of = $(patsubst %,$(BUILD)/results/%.tap,$(basename $(notdir $(1))))
results_using = $(call results_of,$(shell grep -lE '$(1)' $(CLI_SUITES) </dev/null))

# Random cases, and all that runs them on the CPU (tests/unit/cases.h, run.h), for the tests of any
# back end. Presets are left out, since they need Jansson.
CASE_OBJECTS := $(addprefix $(BUILD)/tests/unit/,cases.o case_steps.o run.o views.o) \
	$(KERNEL_OBJECTS) $(filter-out %/steps/preset.o %/steps/steps.o, \
		$(filter $(addprefix $(BUILD)/lib/,core/% plan/% options/% steps/% cpu/%),$(LIB_OBJECTS)))

# This one needs no library, so it cross-compiles: make CC=... BUILD=... PKG_CONFIG=true LDFLAGS=-static
KERNEL_TEST := $(BUILD)/tests/unit/test_kernels
$(KERNEL_TEST): HP_LIBS = -lm -pthread
$(KERNEL_TEST): $(KERNEL_TEST).o $(CASE_OBJECTS)
	$(LINK)

$(filter-out $(KERNEL_TEST),$(UNIT_PROGRAMS)): %: %.o $(UNIT_OBJECTS) $(LIB_OBJECTS)
	$(LINK) -lcmocka

include $(wildcard tests/*/*.mk)

define suite_rule
$(call results_of,$(1)): $(1) $(if $(filter %.bats %.py,$(1)),all) always
	@HALFPIX=$(BUILD)/halfpix tests/run-suite $(1) $$@
endef
SUITES := $(TEST_PROGRAMS) $(CLI_SUITES)
$(foreach suite,$(SUITES),$(eval $(call suite_rule,$(suite))))

# `make suites` runs those whose names match a pattern in ONLY and none in EXCEPT. The ones that take
# longest start first, so that the short ones fill the cores at the end.
ONLY ?= %
LONGEST := pinned test_then test_faults test_examples
SUITE_NAMES := $(filter-out $(EXCEPT),$(filter $(ONLY),$(basename $(notdir $(SUITES)))))
.PHONY: suites tidy
suites: $(call results_of,$(filter $(SUITE_NAMES),$(LONGEST)) $(SUITE_NAMES))

# A stamp per file, and for kernels per instruction set, so that only what changed is checked again.
tidy: $(KERNEL_OBJECTS:.o=.tidy) $(TIDY_SOURCES:%.c=$(BUILD)/%.tidy)
TIDY_FLAGS = $(HP_CPPFLAGS) $(CPPFLAGS) -std=c11

# $(call tidy_rule,SUFFIX,FLAGS)
define tidy_rule
$(BUILD)/%$(1): %.c .clang-tidy
	@mkdir -p $$(@D)
	$(CC) $$(TIDY_FLAGS) $(2) -MM -MP -MT $$@ -MF $$@.d $$<
	clang-tidy --quiet $$< -- $$(TIDY_FLAGS) $(2) $(HP_WARNINGS) -fno-caret-diagnostics
	@touch $$@
endef
$(eval $(call tidy_rule,.tidy))
$(foreach isa,$(ISAS),$(eval $(call tidy_rule,.$(isa).tidy,-DHP_FOR_$(isa) $(ISA_FLAGS_$(isa)))))
