# make            the program and the library, in out/
# make setup      install the packages that building and testing need
# make demo       render the sphere scene into out/sphere/
# make test       unit and end-to-end tests; also test-sanitize, test-builds and test-corpus CORPUS=DIR
# make lint       formatting, static analysis, warnings and layering; `make format` mends the first
# make bench      measure speed; `make validation` measures the physics
# make gallery    redraw the pictures of docs/gallery.md
# make install    honours PREFIX and DESTDIR

BUILD  ?= out
PREFIX ?= /usr/local
CFLAGS ?= -O3 -g
OBJCOPY ?= objcopy
PYTHON ?= /usr/bin/python3

PACKAGES := libcjson libisal libxxhash
# Expanded on first use, which is after `make setup` has installed them.
DEPENDENCY_FLAGS = $(eval DEPENDENCY_FLAGS := \
    $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES) stb)))$(DEPENDENCY_FLAGS)
LIBS = $(shell pkg-config --libs $(PACKAGES)) -lm

# Identical results everywhere need exact arithmetic, so these come after the user's CFLAGS.
EXACT    := -fno-fast-math -ffp-contract=off -fno-math-errno
WARNINGS := -Wall -Wextra -Wconversion -Wshadow
LANGUAGE  = -std=c11 -D_GNU_SOURCE -fopenmp -Iinclude -Isrc $(DEPENDENCY_FLAGS)
COMPILE   = $(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(EXACT) -fPIC -MMD -MP
LINK      = $(CC) $(CFLAGS) $(LDFLAGS) -fopenmp

# Each *.simd.c is compiled once for each instruction set.
ISAS := scalar $(if $(findstring aarch64,$(shell $(CC) -dumpmachine 2>/dev/null || uname -m)),neon,sse2 avx2 avx512)
FLAGS_scalar := -fno-tree-vectorize -fno-tree-slp-vectorize
FLAGS_avx2   := -mavx2 -mbmi -mbmi2 -mpopcnt
FLAGS_avx512 := $(FLAGS_avx2) -mavx512f -mavx512dq -mavx512bw -mavx512vl

SOURCES := $(wildcard src/*/*.c)
objects_of = $(patsubst %.c,$(BUILD)/obj/%.o,$(filter-out %.simd.c,$1)) \
    $(foreach isa,$(ISAS),$(patsubst %.simd.c,$(BUILD)/obj/%.$(isa).o,$(filter %.simd.c,$1)))
CORE := $(call objects_of,$(filter-out src/batch/% src/compare/% src/cli/%,$(SOURCES)))

PROGRAM := $(BUILD)/bin/clothsim-batch
LIBRARY := $(BUILD)/lib/libclothsim.a

.PHONY: all setup demo gallery install uninstall clean
.DELETE_ON_ERROR:
all: $(PROGRAM) $(LIBRARY)

# Under -j too, `make setup demo` installs before it compiles.
FIRST := $(filter setup%,$(MAKECMDGOALS))

$(BUILD)/obj/%.o: %.c Makefile | $(FIRST)
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

define isa_rule
$(BUILD)/obj/%.$1.o: %.simd.c Makefile | $(FIRST)
	@mkdir -p $$(@D)
	$$(COMPILE) -DTARGET_$1 $(FLAGS_$1) -c $$< -o $$@
endef
$(foreach isa,$(ISAS),$(eval $(call isa_rule,$(isa))))

$(BUILD)/obj/src/cli/example.o: $(wildcard scenes/*.json)
$(BUILD)/obj/src/batch/exports.o: src/batch/import_blender.py

# One object in which only the public names are global, so that ours cannot clash with a user's.
$(LIBRARY): $(CORE)
	@mkdir -p $(@D)
	$(CC) -r -nostdlib $^ -o $(BUILD)/obj/clothsim.o
	$(OBJCOPY) --wildcard --keep-global-symbol='clothsim_*' $(BUILD)/obj/clothsim.o
	rm -f $@
	$(AR) rcs $@ $(BUILD)/obj/clothsim.o

# libresolv, a part of the C library, has base64.
$(PROGRAM): $(call objects_of,$(SOURCES))
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBS) -lresolv -o $@

setup:
	@sh tests/tools/setup.sh build $(if $(filter-out setup demo all install,$(MAKECMDGOALS))$(filter setup,$(lastword $(MAKECMDGOALS))),test)

demo: $(PROGRAM)
	$(PROGRAM) scenes/sphere.json --steps 2000 --out out/sphere

# Runs the page's own commands, with the program on the PATH.
gallery: $(PROGRAM)
	sed -n '/^```sh$$/,/^```$$/{/^```/!p}' docs/gallery.md | PATH="$(abspath $(BUILD)/bin):$$PATH" sh -e

install: all
	install -D -m 755 $(PROGRAM) "$(DESTDIR)$(PREFIX)/bin/clothsim-batch"
	install -D -m 644 $(LIBRARY) "$(DESTDIR)$(PREFIX)/lib/libclothsim.a"
	install -D -m 644 include/clothsim.h "$(DESTDIR)$(PREFIX)/include/clothsim.h"

uninstall:
	rm -f "$(DESTDIR)$(PREFIX)/bin/clothsim-batch" "$(DESTDIR)$(PREFIX)/lib/libclothsim.a" \
	    "$(DESTDIR)$(PREFIX)/include/clothsim.h"

# Leaves the frames of runs alone.
clean:
	rm -rf $(addprefix $(BUILD)/,obj bin lib variants)

include tests/tests.mk
-include $(wildcard $(BUILD)/obj/*/*/*.d)
