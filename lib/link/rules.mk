# What hooks prof-ld into a compiler. The build tree has a set of its own, naming its own paths.
# clang passes over a name that is not here, and the real linker then refuses our options.
LINKER_NAMES := ld ld.bfd ld.gold ld.lld ld.mold $(addprefix ld.lld-,$(shell seq 13 26))
HOOK_FILES = clang.flags gcc.flags gcc.specs

# $(call make_hooks,ROOT,BINDIR,DATADIR,LIBEXECDIR): the files go under ROOT, but do not name it.
# Never add a file called "specs" to the linkers' directory: gcc would drop its own for it.
define make_hooks
	install -d '$(1)$(3)/profiledb' '$(1)$(4)/profiledb'
	for name in $(LINKER_NAMES); do \
		ln -sfr '$(1)$(2)/prof-ld' '$(1)$(4)/profiledb/'$$name || exit; \
	done
	printf '"-B%s/profiledb"\n' '$(4)' >'$(1)$(3)/profiledb/clang.flags'
	printf '"-specs=%s/profiledb/gcc.specs"\n' '$(3)' >'$(1)$(3)/profiledb/gcc.flags'
	sed 's|@BINDIR@|$(subst $(space),\\$(space),$(2))|' lib/link/gcc.specs.in \
		>'$(1)$(3)/profiledb/gcc.specs'
	cd '$(1)$(3)/profiledb' && chmod 644 $(HOOK_FILES)
endef

space := $() $()
TREE = $(abspath $(BUILD))

.PHONY: install-hooks uninstall-hooks

all: $(BUILD)/share/profiledb/gcc.specs
install: install-hooks
uninstall: uninstall-hooks

$(BUILD)/tree: FORCE
	@$(call update,'$(TREE)')

$(BUILD)/share/profiledb/gcc.specs: lib/link/gcc.specs.in lib/link/rules.mk $(BUILD)/tree
	$(call make_hooks,,$(TREE)/bin,$(TREE)/share,$(TREE)/libexec)

install-hooks:
	$(call make_hooks,$(DESTDIR),$(BINDIR),$(DATADIR),$(LIBEXECDIR))

uninstall-hooks:
	rm -f $(foreach name,$(LINKER_NAMES),'$(DESTDIR)$(LIBEXECDIR)/profiledb/$(name)') \
		$(foreach name,$(HOOK_FILES),'$(DESTDIR)$(DATADIR)/profiledb/$(name)')
	-rmdir '$(DESTDIR)$(LIBEXECDIR)/profiledb' '$(DESTDIR)$(DATADIR)/profiledb' 2>/dev/null
