# The C library has both only since glibc 2.34.
$(BUILD)/bin/prof-record: LIBS += -pthread -ldl
