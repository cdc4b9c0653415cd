.PHONY: demo

demo: all
	@PATH='$(abspath $(BUILD))/bin':"$$PATH" BUILD='$(abspath $(BUILD))' CC='$(CC)' \
		FLAGS='$(CFLAGS) $(LDFLAGS)' LIBS='$(LIBS)' contrib/demo/run
