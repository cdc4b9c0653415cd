# Orders a Debian package's functions by the profiles in profiledb-data. In debian/rules:
#
#	PROFILEDB_HOOK = environment
#	include /usr/share/profiledb/profiledb.mk
#
# Put it after any setting of CC or DEB_*FLAGS_MAINT_APPEND, and before dpkg's buildflags.mk or
# default.mk. DEB_BUILD_OPTIONS=noprofiledb turns it off. See profiledb-packaging(7).

# The name that "profiledb submit" gives to profiles of this package.
ifndef PROFILEDB_PROFILE
PROFILEDB_PROFILE := $(shell dpkg-parsechangelog -S Source)-$(shell dpkg-parsechangelog -S Version | \
	sed -E 's/-[^-]*$$//; s/^[^:]*://; s/.*\+really//; \
		s/[+~.](dfsg|ds|repack)([^A-Za-z].*)?$$//; s/[-:]/_/g')
endif

# How prof-ld is reached. No installed file records the environment, but some builds clear it, and
# so rules that do not choose get flags. With "compiler", prof-cc optimises by the profiles too.
PROFILEDB_HOOK ?= flags

ifeq ($(filter noprofiledb,$(DEB_BUILD_OPTIONS)),)
# dh runs debian/rules again for each override, and the flags may then be in the environment.
profiledb_append = $(eval export $(1) += $(filter-out $($(1)),$(2)))
$(call profiledb_append,DEB_CFLAGS_MAINT_APPEND,-ffunction-sections)
$(call profiledb_append,DEB_CXXFLAGS_MAINT_APPEND,-ffunction-sections)

ifeq ($(strip $(PROFILEDB_HOOK)),flags)
profiledb_ldflags := $(or $(shell prof-ld --flags $(CC)),$(error prof-ld cannot hook into $(CC))) \
	$(foreach option,--profile=$(PROFILEDB_PROFILE) $(PROFILEDB_OPTIONS),-Wl,$(option))
$(call profiledb_append,DEB_LDFLAGS_MAINT_APPEND,$(profiledb_ldflags))
else ifeq ($(strip $(PROFILEDB_HOOK)),environment)
COMPILER_PATH := $(or $(shell COMPILER_PATH='$(COMPILER_PATH)' prof-ld --compiler-path), \
	$(error cannot run prof-ld))
export COMPILER_PATH PROFILEDB_PROFILE PROFILEDB_OPTIONS
else ifeq ($(strip $(PROFILEDB_HOOK)),compiler)
export PROFILEDB_OPTIONS
# dh gives CC to CMake as one word, so CMake gets launchers instead.
PROFILEDB_CMAKE ?= $(wildcard CMakeLists.txt)
ifneq ($(strip $(PROFILEDB_CMAKE)),)
$(foreach step,C_COMPILER CXX_COMPILER C_LINKER CXX_LINKER, \
	$(eval export CMAKE_$(step)_LAUNCHER = prof-cc;--profile=$(PROFILEDB_PROFILE)))
else
include /usr/share/dpkg/buildtools.mk
$(foreach tool,CC CXX,$(if $(filter prof-cc,$($(tool))),, \
	$(eval export $(tool) := prof-cc --profile=$(PROFILEDB_PROFILE) $($(tool)))))
endif
else
$(error PROFILEDB_HOOK is flags or environment or compiler, not $(PROFILEDB_HOOK))
endif
endif
