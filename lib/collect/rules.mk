# prof-collect is one script, put together from its parts. Its units are installed, and not enabled.
SYSTEMDDIR ?= $(PREFIX)/lib/systemd
COLLECT_UNITS := $(patsubst contrib/collect/%,%,$(wildcard contrib/collect/*/*))
COLLECT_CRONTAB = $(DATADIR)/profiledb/prof-collect.crontab

$(BUILD)/bin/prof-collect: filters/prof-collect.sh $(wildcard lib/collect/*.sh) \
		lib/database/shell/common.sh $(BUILD)/config.h
	$(JOIN_SCRIPT)

.PHONY: install-collect lint-collect uninstall-collect
lint: lint-collect
install: install-collect
uninstall: uninstall-collect

lint-collect: $(BUILD)/bin/prof-collect
	@shellcheck $<

install-collect:
	for unit in $(COLLECT_UNITS); do \
		$(SUBSTITUTE) contrib/collect/$$unit | \
			install -D -m 644 /dev/stdin '$(DESTDIR)$(SYSTEMDDIR)'/$$unit || exit; \
	done
	$(SUBSTITUTE) contrib/collect/crontab | install -D -m 644 /dev/stdin '$(DESTDIR)$(COLLECT_CRONTAB)'

uninstall-collect:
	rm -f $(COLLECT_UNITS:%='$(DESTDIR)$(SYSTEMDDIR)/%') '$(DESTDIR)$(COLLECT_CRONTAB)'
