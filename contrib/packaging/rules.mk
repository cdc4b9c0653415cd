# profiledb.mk is for the debian/rules of other packages. The RPM spec installs the macros.
.PHONY: install-packaging uninstall-packaging
install: install-packaging
uninstall-hooks: uninstall-packaging

install-packaging:
	install -D -m 644 contrib/packaging/profiledb.mk '$(DESTDIR)$(DATADIR)/profiledb/profiledb.mk'

uninstall-packaging:
	rm -f '$(DESTDIR)$(DATADIR)/profiledb/profiledb.mk'
