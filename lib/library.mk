# libhalfpix, shared and static. Both export only the names in api/halfpix.h.
SONAME := libhalfpix.so.1
LIBRARIES := $(BUILD)/$(SONAME) $(BUILD)/libhalfpix.so $(BUILD)/libhalfpix.a
OBJCOPY ?= objcopy

all: $(LIBRARIES)

$(BUILD)/$(SONAME): $(LIB_OBJECTS) lib/api/halfpix.map
	$(CC) $(CFLAGS) $(LDFLAGS) $(HP_FLOAT) $(HP_SANITIZE) -shared -Wl,-soname,$(SONAME) \
		-Wl,--version-script=lib/api/halfpix.map -o $@ $(LIB_OBJECTS) $(HP_LIBS)

$(BUILD)/libhalfpix.so: $(BUILD)/$(SONAME)
	ln -sf $(SONAME) $@

# objcopy can hide names only in machine code, which objects made for link-time optimisation lack.
$(BUILD)/lib/%.o: HP_CFLAGS += $(if $(filter -flto%,$(CC) $(CFLAGS)),-fno-lto)

# The objects become one, so that the library's own names can be hidden from the program's.
$(BUILD)/libhalfpix.a: $(LIB_OBJECTS)
	$(CC) -r -nostdlib -o $(@:.a=.o) $^
	$(OBJCOPY) --localize-hidden $(@:.a=.o)
	rm -f $@
	$(AR) rcs $@ $(@:.a=.o)
