# make bench [PARTS='NAME...'] [BENCH=DIRECTORY]: see profiledb-bench(7).
BENCH ?= $(BUILD)/bench

.PHONY: bench

bench: all $(BUILD)/tools/measure $(BUILD)/tools/time-together
	@PATH='$(abspath $(BUILD))/bin:$(abspath $(BUILD))/tools':"$$PATH" BENCH='$(BENCH)' \
		contrib/bench/run $(PARTS)

$(BUILD)/tools/measure $(BUILD)/tools/time-together: $(BUILD)/tools/%: contrib/bench/%
	install -D $< $@
