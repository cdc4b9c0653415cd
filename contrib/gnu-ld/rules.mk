# make gnu-ld, check-gnu-ld, or bench PARTS=gnu-ld [BINUTILS=TARBALL]: see profiledb_link(3).
BINUTILS ?= $(or $(lastword $(sort $(wildcard /usr/src/binutils/binutils-*.tar.xz))), \
	/usr/src/binutils/binutils-VERSION.tar.xz)

.PHONY: gnu-ld check-gnu-ld

gnu-ld: $(BUILD)/lib/libprofiledb.a
	contrib/gnu-ld/build '$(strip $(BINUTILS))' $< '$(BENCH)/gnu-ld'

check-gnu-ld: all gnu-ld
	@GNU_LD='$(abspath $(BENCH))/gnu-ld/bin' TESTED_BUILD='$(abspath $(BUILD))' \
		t/run contrib/gnu-ld/check.bats

bench: $(filter gnu-ld,$(PARTS))
