# make bench [PARTS='NAME...'] [BENCH=DIRECTORY]: see profiledb-bench(7).
BENCH ?= $(BUILD)/bench

.PHONY: bench

bench: all $(BUILD)/tools/measure
	@PATH='$(abspath $(BUILD))/bin:$(abspath $(BUILD))/tools':"$$PATH" BENCH='$(BENCH)' \
		contrib/bench/run $(PARTS)

$(BUILD)/tools/measure: contrib/bench/measure
	install -D $< $@
