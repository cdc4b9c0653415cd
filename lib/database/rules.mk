# profiledb is one script, put together from its parts, and a private helper that it runs.
DB_PARTS := $(sort $(wildcard lib/database/shell/*.sh))
DB_HELPER = profiledb/profiledb-helper
DB_CONTRIB := $(notdir $(wildcard contrib/server/*))
DB_SHARE = $(DATADIR)/profiledb/server

all: $(DB_CONTRIB:%=$(BUILD)/share/profiledb/server/%)

$(BUILD)/bin/profiledb: filters/profiledb.sh $(DB_PARTS) $(BUILD)/config.h \
		| $(BUILD)/libexec/$(DB_HELPER) $(BUILD)/bin/prof-merge $(BUILD)/bin/prof-resolve
	$(JOIN_SCRIPT)

$(BUILD)/libexec/$(DB_HELPER): $(BUILD)/lib/database/helper/main.o $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(BUILD)/share/profiledb/server/%: contrib/server/% $(BUILD)/config.h
	@mkdir -p $(@D)
	$(SUBSTITUTE) $< >$@
	$(if $(suffix $@),,chmod +x $@)

.PHONY: install-db lint-db uninstall-db
lint: lint-db
install: install-db
uninstall: uninstall-db

# Only the whole script shows a variable that is never set, or never used.
lint-db: $(BUILD)/bin/profiledb
	@shellcheck $<

install-db: all
	install -D -m 755 $(BUILD)/libexec/$(DB_HELPER) '$(DESTDIR)$(LIBEXECDIR)/$(DB_HELPER)'
	for file in $(DB_CONTRIB); do \
		case $$file in *.*) mode=644 ;; *) mode=755 ;; esac; \
		install -D -m $$mode $(BUILD)/share/profiledb/server/$$file \
			'$(DESTDIR)$(DB_SHARE)'/$$file || exit; \
	done

uninstall-db:
	rm -f '$(DESTDIR)$(LIBEXECDIR)/$(DB_HELPER)' $(DB_CONTRIB:%='$(DESTDIR)$(DB_SHARE)/%')

-include $(BUILD)/lib/database/helper/main.d
