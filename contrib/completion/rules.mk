# bash-completion loads a file by its command's name, so each has a link to the one script.
COMPLETIONS = bash-completion/completions
COMPLETED = $(notdir $(COMMANDS))

.PHONY: install-completion uninstall-completion

all: $(BUILD)/share/$(COMPLETIONS)/profiledb
install: install-completion
uninstall: uninstall-completion

$(BUILD)/share/$(COMPLETIONS)/profiledb: contrib/completion/profiledb.bash filters
	@mkdir -p $(@D)
	sed 's/@COMMANDS@/$(sort $(COMPLETED))/' $< >$@

install-completion: $(BUILD)/share/$(COMPLETIONS)/profiledb
	install -D -m 644 $< '$(DESTDIR)$(DATADIR)/$(COMPLETIONS)/profiledb'
	for name in $(filter-out profiledb,$(COMPLETED)); do \
		ln -sf profiledb '$(DESTDIR)$(DATADIR)/$(COMPLETIONS)/'$$name || exit; \
	done

uninstall-completion:
	rm -f $(COMPLETED:%='$(DESTDIR)$(DATADIR)/$(COMPLETIONS)/%')
