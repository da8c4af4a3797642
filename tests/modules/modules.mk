# Two small modules for test_codecs, in the folder where that program looks for its own.
TEST_MODULES := $(BUILD)/tests/unit/$(MODULE_FOLDER)
TIDY_SOURCES += $(wildcard tests/modules/*.c)
$(BUILD)/tests/modules/%.o: HP_CFLAGS += $(HP_SHARED)
$(foreach name,tiny stale,$(eval $(call module_rule,$(TEST_MODULES)/halfpix-$(name).so,tests/modules/$(name).c)))
$(BUILD)/tests/unit/test_codecs: | $(TEST_MODULES)/halfpix-tiny.so $(TEST_MODULES)/halfpix-stale.so
