# The completions for bash and zsh. They are made from the tables that the parser and the help use,
# by a program that has to run on the machine that builds it.
COMPLETIONS := $(BUILD)/completions/halfpix $(BUILD)/completions/_halfpix
TIDY_SOURCES += completions/table.c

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
