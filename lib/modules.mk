# Builds the modules that codecs/module.h describes. The Makefile's table says what each one needs.
MODULE_FOLDER := halfpix-$(VERSION)
MODULE_FILE := $(BUILD)/$(MODULE_FOLDER)/halfpix-%.so
MODULE_FILES := $(MODULES:%=$(MODULE_FILE))

# sudo drops PKG_CONFIG_PATH, so a module that is built already does not count as left out.
LEFT_OUT = $(foreach name,$(filter-out $(MODULES),$(ALL_MODULES)),\
	$(if $(wildcard $(name:%=$(MODULE_FILE))),,$(name)))

.PHONY: modules
all: modules
modules: $(MODULE_FILES)
	@$(foreach name,$(LEFT_OUT),echo 'The $(name) module is left out: to build it, install the headers of' \
		'$(NEEDS_$(name))$(LIBS_$(name):-l%=lib%)' >&2;) :

# A module takes from this archive only the objects that it calls.
MODULE_SUPPORT := $(BUILD)/lib/module-support.a
$(MODULE_SUPPORT): $(filter $(addprefix $(BUILD)/lib/,core/% io/% codecs/%),$(LIB_OBJECTS))
	rm -f $@
	$(AR) rcs $@ $^

# A module may wrap a C++ library in a .cpp file.
$(BUILD)/lib/%.o: lib/%.cpp Makefile
	@mkdir -p $(@D)
	$(CC) $(HP_CPPFLAGS) $(CPPFLAGS) $(CFLAGS) -std=c++17 $(filter-out -std=% %-prototypes,$(HP_CFLAGS)) \
		-fvisibility-inlines-hidden -MMD -MP -c -o $@ $<

module_sources = $(call sources,$(filter %/$(1)/module,$(MODULE_FOLDERS)),$(2))
module_objects = $(patsubst %,$(BUILD)/%.o,$(basename $(call module_sources,$(1),*.c) $(call module_sources,$(1),*.cpp)))
module_libs = $(if $(NEEDS_$(1)),$(shell $(PKG_CONFIG) --libs '$(NEEDS_$(1))')) $(LIBS_$(1)) \
	$(if $(call module_sources,$(1),*.cpp),-lstdc++)

# Clang leaves a sanitizer's names for the program to give.
LINK_MODULE = $(LINKER) -shared $(if $(SANITIZE),,-z defs) -o $@ $^ \
	-Xlinker --version-script=lib/codecs/module.map $(call module_libs,$*) -Xlinker --as-needed $(HP_LIBS)

$(MODULE_FILES): $(MODULE_FILE): $$(call module_objects,$$*) $(MODULE_SUPPORT)
	@mkdir -p $(@D)
	$(LINK_MODULE)
