# make fuzz [FUZZ='TARGET...'] [FUZZ_SECONDS=300]: runs t/fuzz/TARGET.c under libFuzzer.
FUZZ ?= $(basename $(notdir $(wildcard t/fuzz/*.c)))
FUZZ_SECONDS ?= 300
FUZZ_CC ?= clang
FUZZ_BUILD = $(BUILD)/fuzz

.PHONY: fuzz fuzz-build

fuzz: $(addprefix fuzz-run/,$(FUZZ))

fuzz-build: all
	$(MAKE) BUILD='$(FUZZ_BUILD)' CC='$(FUZZ_CC)' \
		CFLAGS='-O1 -g $(SANITIZERS) -fsanitize=fuzzer-no-link' \
		$(addprefix $(FUZZ_BUILD)/targets/,$(FUZZ))

fuzz-run/%: fuzz-build
	@PATH='$(abspath $(BUILD))/bin':"$$PATH" t/fuzz/run '$(FUZZ_BUILD)' $* $(FUZZ_SECONDS)

$(BUILD)/targets/%: t/fuzz/%.c t/fuzz/fuzz.h $(BUILD)/libprofiledb.a
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -fsanitize=fuzzer $(LDFLAGS) -o $@ $< $(LIBRARY) $(LIBS)
