# The C library has threads only since glibc 2.34.
$(BUILD)/bin/prof-merge: LIBS += -pthread
