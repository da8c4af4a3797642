# Tests of libhalfpix that know only its public header. Each test_*.c is a cmocka program.
HOST_SOURCES := $(call sources,tests/host,test_*.c)
HOST_PROGRAMS := $(HOST_SOURCES:%.c=$(BUILD)/%)
HOST_OBJECTS := $(addprefix $(BUILD)/tests/host/,host.o arrays.o stride_cases.o)
HOST_CALLERS := $(addprefix $(BUILD)/,tests/host/to_npy examples/server examples/batch)
TEST_PROGRAMS += $(HOST_PROGRAMS)
TIDY_SOURCES += $(call sources,tests/host,*.c) examples/server.c examples/batch.c

$(BUILD)/tests/host/% $(BUILD)/examples/%: private HP_CPPFLAGS += -Ilib/api
$(HOST_PROGRAMS): $(HOST_OBJECTS)
$(HOST_PROGRAMS): private HOST_LIBS := -lcmocka
$(HOST_PROGRAMS) $(HOST_CALLERS): %: %.o $(BUILD)/$(SONAME)
	$(LINK) -Wl,-rpath,$(abspath $(BUILD)) $(HOST_LIBS)

$(call results_of,test_library.py): $(HOST_CALLERS) $(BUILD)/tests/host/test_host_memory
