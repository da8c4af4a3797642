# Modules, as codecs/module.h describes them. A folder under lib/ gets a library through one line in
# its packages.mk, which names pkg-config's packages:
#
#   PACKAGES += zlib                          links it into the program and into libhalfpix
#   MODULES += lib/codecs/tiff:libtiff-4      links it and lib/codecs/tiff/module/*.c into
#                                             halfpix-tiff.so; more packages follow more colons
MODULE_FOLDER := halfpix-$(VERSION)
LIBDIR ?= $(PREFIX)/lib
TIDY_SOURCES += $(MODULE_SOURCES)

HP_CPPFLAGS += -DHP_MULTIARCH='"$(shell $(CC) -print-multiarch 2>/dev/null)"'
HP_LIBS += -ldl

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

# $(call module_rule,FILE,SOURCES,PACKAGES). Clang leaves a sanitizer's names for the program to give.
define module_rule
$(1): $(patsubst %,$(BUILD)/%.o,$(basename $(2))) $(MODULE_SUPPORT)
	@mkdir -p $$(@D)
	$$(CC) $$(CFLAGS) $$(LDFLAGS) $$(HP_FLOAT) $$(HP_SANITIZE) -shared $(if $(SANITIZE),,-z defs) -o $$@ $$^ \
		-Xlinker --version-script=lib/codecs/module.map \
		$(if $(3),$(shell $(PKG_CONFIG) --libs $(3))) $(if $(filter %.cpp,$(2)),-lstdc++) \
		-Xlinker --as-needed $$(HP_LIBS)
endef

module_source = $(firstword $(subst :, ,$(1)))
module_file = $(BUILD)/$(MODULE_FOLDER)/halfpix-$(notdir $(call module_source,$(1))).so
MODULE_FILES := $(foreach module,$(MODULES),$(call module_file,$(module)))
$(foreach module,$(MODULES),$(eval $(call module_rule,$(call module_file,$(module)),\
	$(call sources,$(call module_source,$(module))/module,*.c) \
	$(call sources,$(call module_source,$(module))/module,*.cpp),$(wordlist 2,9,$(subst :, ,$(module))))))

.PHONY: modules install-modules uninstall-modules
all: modules
modules: $(MODULE_FILES)

install: install-modules
install-modules: modules
	$(if $(MODULES),install -D -m 755 -t $(call destination,$(LIBDIR)/$(MODULE_FOLDER)) $(MODULE_FILES))

uninstall: uninstall-modules
uninstall-modules:
	rm -rf $(call destination,$(LIBDIR)/$(MODULE_FOLDER))
