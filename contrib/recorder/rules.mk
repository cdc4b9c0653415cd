# The recorder is installed as source, since it is compiled for the user's target.
.PHONY: install-recorder uninstall-recorder

install: install-recorder
uninstall: uninstall-recorder

install-recorder:
	install -D -m 644 contrib/recorder/pc-recorder.c '$(DESTDIR)$(DATADIR)/profiledb/pc-recorder.c'

uninstall-recorder:
	rm -f '$(DESTDIR)$(DATADIR)/profiledb/pc-recorder.c'
