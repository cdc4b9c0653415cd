VERSION = 0.1.0

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
INCLUDEDIR ?= $(PREFIX)/include
LIBDIR ?= $(PREFIX)/lib
LIBEXECDIR ?= $(PREFIX)/libexec
MANDIR ?= $(DATADIR)/man
# Everything made goes here, laid out like an installation.
BUILD ?= build

CFLAGS ?= -O2 -g
WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla \
	-Wstrict-prototypes -Wmissing-prototypes -Wold-style-definition -Wwrite-strings
ALL_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Ilib -I$(BUILD) $(CPPFLAGS)
# Fused multiply-adds would let an order differ between machines. The demo reorders our objects.
ALL_CFLAGS = -std=c11 -ffp-contract=off -ffunction-sections $(WARNINGS) $(CFLAGS) $(PIC)
# The commands and the shared library are made of the same objects.
PIC = -fPIC -fno-semantic-interposition

# A 32-bit host has no 128-bit integers but GMP's.
GMP_LIBS := $(shell echo __SIZEOF_INT128__ | $(CC) $(CPPFLAGS) $(CFLAGS) -E -P - 2>/dev/null | \
	sed -n 's/__SIZEOF_INT128__/-lgmp/p')
# Each command gets only the members and libraries that it uses.
LIBS = -Wl,--as-needed -liberty -ldw -lelf -ljansson -lZydis -lzstd -lz $(GMP_LIBS) -lm $(LDLIBS)

LIB_SOURCES := $(sort $(filter-out %/main.c,$(wildcard lib/*/*.c lib/*/*/*.c)))
FILTER_SOURCES := $(sort $(wildcard filters/*.c))
LIBRARY = $(BUILD)/libinternal.a
COMMANDS := $(patsubst filters/%,$(BUILD)/bin/%,$(basename $(wildcard filters/*.c filters/*.sh)))
PAGES := $(sort $(wildcard man/*.[1-8]))

SUBSTITUTE = sed -e 's|@VERSION@|$(VERSION)|g' -e 's|@BINDIR@|$(BINDIR)|g' \
	-e 's|@DATADIR@|$(DATADIR)|g' -e 's|@LIBEXECDIR@|$(LIBEXECDIR)|g'
# The recipe for a script whose parts are named by lines that start with a dot.
JOIN_SCRIPT = mkdir -p $(@D) && \
	awk '$$1 == "." { while ((getline line <$$2) > 0) print line; next } { print }' $< | \
	$(SUBSTITUTE) -e '/^. shellcheck shell=/d' >$@ && chmod +x $@

.PHONY: all clean deps dist install uninstall
.DELETE_ON_ERROR:
.SUFFIXES:

all: $(COMMANDS)

# A part with more to build or install than commands adds to all, install and uninstall.
include $(sort $(wildcard lib/*/rules.mk contrib/*/rules.mk t/rules.mk t/*/rules.mk))

# Rewritten only when it changes, so that a new PREFIX rebuilds just what it must.
update = mkdir -p $(@D) && new=$@.$$$$ && printf '%s\n' $(1) >$$new && \
	if cmp -s $$new $@; then rm $$new; else mv $$new $@; fi

$(BUILD)/config.h: FORCE | $(filter deps,$(MAKECMDGOALS))
	@$(call update,'#define PROFILEDB_VERSION "$(VERSION)"' \
		'#define PROFILEDB_BINDIR "$(BINDIR)"' '#define PROFILEDB_DATADIR "$(DATADIR)"' \
		'#define PROFILEDB_LIBEXECDIR "$(LIBEXECDIR)"')

$(BUILD)/members: FORCE
	@$(call update,$(LIB_SOURCES))

$(BUILD)/%.o: %.c | $(BUILD)/config.h
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(LIBRARY): $(LIB_SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/members
	@rm -f $@
	@$(AR) qcs $@ $(filter %.o,$^)

$(FILTER_SOURCES:filters/%.c=$(BUILD)/bin/%): $(BUILD)/bin/%: $(BUILD)/filters/%.o $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

install: all
	install -d '$(DESTDIR)$(BINDIR)'
	install -m 755 $(COMMANDS) '$(DESTDIR)$(BINDIR)'
	for page in $(PAGES); do \
		install -D -m 644 $$page '$(DESTDIR)$(MANDIR)'/man$${page##*.}/$${page#man/} || exit; \
	done

uninstall:
	rm -f $(foreach command,$(notdir $(COMMANDS)),'$(DESTDIR)$(BINDIR)/$(command)')
	for page in $(notdir $(PAGES)); do rm -f '$(DESTDIR)$(MANDIR)'/man$${page##*.}/$$page; done

deps:
	@contrib/deps $(MAKECMDGOALS)

dist:
	contrib/dist profiledb-$(VERSION)

clean:
	rm -rf $(BUILD) profiledb-$(VERSION).tar.gz

.PHONY: FORCE
-include $(wildcard $(LIB_SOURCES:%.c=$(BUILD)/%.d) $(BUILD)/filters/*.d)
