$(BUILD)/halfpix: $(BUILD)/cuda/absent.o
