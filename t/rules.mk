# make check [TESTS=t/NAME.bats], check-sanitized, check-threads, and lint [FILES='...'].
TESTS ?= t
# These drive the commands that start threads.
THREAD_TESTS = t/merge.bats t/prof-ld-log.bats t/record.bats
# Neither sanitizer sees a read of an unset local; the pattern makes one go wrong every time.
SANITIZERS = -fsanitize=address,undefined -fno-sanitize-recover=all -ftrivial-auto-var-init=pattern

FILES ?= $(shell find $(wildcard .ci contrib filters lib man t) -type f | LC_ALL=C sort)
C_FILES = $(filter %.c %.h %.cc,$(FILES))
PRODUCT_C_FILES = $(filter lib/%.c filters/%.c,$(FILES))
SHELL_FILES = $(sort $(filter %.sh %.bash %.bats,$(FILES)) \
	$(shell awk 'FNR == 1 && /^.!.*(\/| )(ba)?sh$$/ { print FILENAME } { nextfile }' $(FILES)))
MAN_FILES = $(filter man/%,$(FILES))
# Each release of clang has warnings that the one before lacks.
NEWEST_CLANG ?= $(or $(shell command -v clang-22),clang)

.PHONY: check check-sanitized check-threads lint lint-format lint-man lint-shell

check: all
	@TESTED_BUILD='$(abspath $(BUILD))' t/run $(TESTS)

# Tests with the tag plain check a build, the shell or git, or bring an allocator of their own.
check-sanitized: | $(filter deps,$(MAKECMDGOALS))
	$(MAKE) BUILD='$(BUILD)/sanitized' CFLAGS='-O1 -g $(SANITIZERS)' \
		TESTS='--filter-tags !plain $(TESTS)' check

check-threads: | $(filter deps,$(MAKECMDGOALS))
	$(MAKE) BUILD='$(BUILD)/threads' CFLAGS='-O1 -g -fsanitize=thread' TESTS='$(THREAD_TESTS)' check

lint: lint-format lint-man lint-shell $(addprefix lint-c/,$(PRODUCT_C_FILES))

lint-format lint-man lint-shell: | $(filter deps,$(MAKECMDGOALS))

lint-format:
	@$(if $(C_FILES),clang-format --dry-run -Werror $(C_FILES))

lint-shell:
	@$(if $(SHELL_FILES),shellcheck -x $(SHELL_FILES))

# Style notes include references to pages that are not installed, so they are left out.
lint-man:
	@$(if $(MAN_FILES),mandoc -Tlint -Wwarning $(MAN_FILES))

lint-c/%: $(BUILD)/config.h
	@$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -Werror -g0 -S -o /dev/null $*
	@$(NEWEST_CLANG) $(ALL_CPPFLAGS) -std=c11 $(WARNINGS) -Werror -fsyntax-only $*
	@report=$$(clang-tidy --quiet $* -- $(ALL_CPPFLAGS) -std=c11 $(WARNINGS) 2>&1) || \
		{ printf '%s\n' "$$report"; exit 1; }
