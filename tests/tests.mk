# What scripts/test and scripts/lint build. Each tests/unit/test_*.c is a cmocka program.
# A tests/*/*.mk may add to TEST_PROGRAMS (suites that print TAP), to the prerequisites of
# test-helpers (what the .bats files run beside halfpix) and to TIDY_SOURCES.
UNIT_SOURCES := $(wildcard tests/unit/test_*.c)
UNIT_PROGRAMS := $(UNIT_SOURCES:%.c=$(BUILD)/%)
UNIT_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter-out $(UNIT_SOURCES),$(wildcard tests/unit/*.c)))
TEST_PROGRAMS += $(UNIT_PROGRAMS)
TIDY_SOURCES += $(LIB_SOURCES) $(wildcard cmd/*.c tests/unit/*.c)

# Random cases, and all that runs them on the CPU (tests/unit/cases.h, run.h), for the tests of any
# back end.
CASE_OBJECTS := $(addprefix $(BUILD)/tests/unit/,cases.o case_steps.o run.o views.o) \
	$(filter $(addprefix $(BUILD)/lib/,core/% ops/% cpu/%),$(LIB_OBJECTS))

# This one needs no library, so it cross-compiles: make CC=... BUILD=... PKG_CONFIG=true LDFLAGS=-static
KERNEL_TEST := $(BUILD)/tests/unit/test_kernels
$(KERNEL_TEST): HP_LIBS = -lm -pthread
$(KERNEL_TEST): $(KERNEL_TEST).o $(CASE_OBJECTS)
	$(LINK)

$(filter-out $(KERNEL_TEST),$(UNIT_PROGRAMS)): %: %.o $(UNIT_OBJECTS) $(LIB_OBJECTS)
	$(LINK) -lcmocka

include $(wildcard tests/*/*.mk)

.PHONY: list-test-programs test-helpers tidy
list-test-programs:
	@echo $(TEST_PROGRAMS)

# A stamp per file, so that only what changed is checked again.
tidy: $(TIDY_SOURCES:%.c=$(BUILD)/%.tidy)
$(BUILD)/%.tidy: TIDY_FLAGS = $(HP_CPPFLAGS) $(CPPFLAGS) -std=c11 $(ISA_FLAGS_$(@F:isa_%.tidy=%))
$(BUILD)/%.tidy: %.c .clang-tidy
	@mkdir -p $(@D)
	$(CC) $(TIDY_FLAGS) -MM -MP -MT $@ -MF $@.d $<
	clang-tidy --quiet $< -- $(TIDY_FLAGS) $(HP_WARNINGS) -fno-caret-diagnostics
	@touch $@
