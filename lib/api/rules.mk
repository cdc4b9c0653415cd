# libprofiledb: the members of the internal archive that the public functions need.
SONAME = libprofiledb.so.1
SHARED = libprofiledb.so.1.0.0
API_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter lib/api/%,$(LIB_SOURCES)))
API_LIBS = -Wl,--as-needed -lelf -ljansson -lzstd -lz $(GMP_LIBS) -lm $(LDLIBS)
OBJCOPY ?= $(shell $(CC) -print-prog-name=objcopy)

# Under LTO gcc would leave its own intermediate code, in which objcopy can hide nothing.
MACHINE_CODE = $(shell $(CC) -flinker-output=nolto-rel -E -x c /dev/null >/dev/null 2>&1 && \
	echo -flinker-output=nolto-rel)

# Each function's name leads to the page that describes it: FUNCTION.3:PAGE.3.
PAGE_LINKS = $(shell awk 'FNR == 1 { page = substr(FILENAME, 5) } /^\.Nd/ { nextfile } \
	/^\.Nm/ && $$2 ".3" != page { print $$2 ".3:" page }' $(filter %.3,$(PAGES)))

.PHONY: install-library uninstall-library

all: $(addprefix $(BUILD)/lib/,$(SHARED) libprofiledb.a pkgconfig/profiledb.pc)
install: install-library
uninstall: uninstall-library

$(BUILD)/lib/$(SHARED): $(API_OBJECTS) $(LIBRARY) lib/api/profiledb.map
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -shared -o $@ -Wl,-soname,$(SONAME),--gc-sections \
		-Wl,--version-script=lib/api/profiledb.map $(API_OBJECTS) $(LIBRARY) -liberty $(API_LIBS)
	ln -sf $(SHARED) $(@D)/$(SONAME)
	ln -sf $(SONAME) $(@D)/libprofiledb.so

# One object, so that all other names can be local, libiberty's too: GNU ld has a copy of its own.
# The thunks of i386 are shared with the rest of a program by name.
$(BUILD)/profiledb.o: $(API_OBJECTS) $(LIBRARY)
	$(CC) $(ALL_CFLAGS) $(MACHINE_CODE) -r -nostdlib -o $@ $^ -liberty
	$(OBJCOPY) --wildcard -G 'profiledb_*' -G '__x86.get_pc_thunk.*' $@

$(BUILD)/lib/libprofiledb.a: $(BUILD)/profiledb.o
	@rm -f $@
	$(AR) qcs $@ $<

$(BUILD)/directories: FORCE
	@$(call update,'$(PREFIX)' '$(LIBDIR)' '$(INCLUDEDIR)')

under_prefix = $(patsubst $(PREFIX)/%,$${prefix}/%,$(1))

$(BUILD)/lib/pkgconfig/profiledb.pc: lib/api/profiledb.pc.in $(BUILD)/directories $(BUILD)/config.h
	@mkdir -p $(@D)
	$(SUBSTITUTE) -e 's|@PREFIX@|$(PREFIX)|' -e 's|@GMP_LIBS@|$(GMP_LIBS:%=% )|' \
		-e 's|@LIBDIR@|$(call under_prefix,$(LIBDIR))|' \
		-e 's|@INCLUDEDIR@|$(call under_prefix,$(INCLUDEDIR))|' $< >$@

install-library: all
	install -D -m 644 lib/api/profiledb.h '$(DESTDIR)$(INCLUDEDIR)/profiledb.h'
	install -D -m 644 $(BUILD)/lib/pkgconfig/profiledb.pc '$(DESTDIR)$(LIBDIR)/pkgconfig/profiledb.pc'
	install -m 644 $(BUILD)/lib/libprofiledb.a '$(DESTDIR)$(LIBDIR)'
	install -m 755 $(BUILD)/lib/$(SHARED) '$(DESTDIR)$(LIBDIR)'
	ln -sf $(SHARED) '$(DESTDIR)$(LIBDIR)/$(SONAME)'
	ln -sf $(SONAME) '$(DESTDIR)$(LIBDIR)/libprofiledb.so'
	install -d '$(DESTDIR)$(MANDIR)/man3'
	@for link in $(PAGE_LINKS); do \
		ln -sf $${link#*:} '$(DESTDIR)$(MANDIR)'/man3/$${link%:*} || exit; \
	done

uninstall-library:
	rm -f '$(DESTDIR)$(INCLUDEDIR)/profiledb.h' $(foreach name,$(SHARED) $(SONAME) \
		libprofiledb.so libprofiledb.a pkgconfig/profiledb.pc,'$(DESTDIR)$(LIBDIR)/$(name)')
	@for link in $(PAGE_LINKS); do rm -f '$(DESTDIR)$(MANDIR)'/man3/$${link%:*}; done
