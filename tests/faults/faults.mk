# halfpix with faults on demand, for tests/cli/test_faults.py.
TIDY_SOURCES += tests/faults/faults.c
$(call results_using,faulty|each_fault): $(BUILD)/halfpix-faulty

$(BUILD)/halfpix-faulty: $(BUILD)/tests/faults/faults.o $(CMD_OBJECTS) $(LIB_OBJECTS) \
		$(BUILD)/cuda/absent.o
	$(LINK) -Wl,--wrap=write,--wrap=pwrite64,--wrap=read,--wrap=pread64,--wrap=rename
