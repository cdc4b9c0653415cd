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

# process.o makes a target behave as a command does.
$(BUILD)/targets/%: t/fuzz/%.c t/fuzz/fuzz.h $(BUILD)/lib/cli/process.o $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -fsanitize=fuzzer $(LDFLAGS) -o $@ $(filter-out %.h,$^) $(LIBS)
