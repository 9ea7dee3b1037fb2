# The targets. Each folder lists its files in a local.am of its own.
ACLOCAL_AMFLAGS = -I .aux

AM_CPPFLAGS = -include config.h -I$(top_srcdir) -I$(top_srcdir)/codec/include \
	$(ZLIB_CFLAGS) $(PNG_CFLAGS) \
	$(TIFF_CFLAGS) $(JPEG_CFLAGS) $(JPEG2000_CFLAGS)
# Fused multiply-adds would make the float analysis differ from one CPU to the next.
AM_CFLAGS = -std=gnu11 -ffp-contract=off -fno-math-errno -fno-trapping-math -ftree-vectorize $(WARNING_CFLAGS)

# The programs and tests link libcore, since libridgez exports only the public names.
noinst_LTLIBRARIES = libcore.la libtools.la
libcore_la_SOURCES =
libcore_la_LIBADD = $(ZLIB_LIBS) $(PNG_LIBS) $(TIFF_LIBS) $(JPEG_LIBS) $(JPEG2000_LIBS)
libtools_la_SOURCES =
PROGRAM_LIBS = libtools.la libcore.la

# Only the AVX2 kernels may use AVX2, since the rest must run on any x86.
if HAVE_X86
noinst_LTLIBRARIES += libavx2.la
libavx2_la_SOURCES =
libavx2_la_CFLAGS = $(AM_CFLAGS) -mavx2 -mbmi -mbmi2 -mpopcnt
libcore_la_LIBADD += libavx2.la
endif

lib_LTLIBRARIES = libridgez.la
libridgez_la_SOURCES =
libridgez_la_LIBADD = libcore.la
libridgez_la_LDFLAGS = -version-info 2:0:1 -no-undefined -export-symbols-regex '^ridgez_'
bin_PROGRAMS = ridgez ridgez-lab
ridgez_SOURCES =
ridgez_LDADD = $(PROGRAM_LIBS)
ridgez_lab_SOURCES =
ridgez_lab_CPPFLAGS = $(AM_CPPFLAGS)
ridgez_lab_LDADD = $(LAB_LIBS) $(PROGRAM_LIBS)

TEST_CFLAGS = -std=gnu11 $(CRITERION_CFLAGS) -DSOURCE_DIR='"$(abs_top_srcdir)"'
TEST_LIBS = libsupport.la $(PROGRAM_LIBS) $(CRITERION_LIBS)
check_LTLIBRARIES =
check_PROGRAMS =
TESTS = $(check_PROGRAMS)
AM_TESTS_ENVIRONMENT =

# The source includes each file of weights as a list of its bytes.
LIST_BYTES = $(AM_V_GEN)$(MKDIR_P) $(@D) && od -An -v -tu1 $< >$@.tmp && \
	sed 's/[0-9][0-9]*/&,/g' $@.tmp >$@ && rm -f $@.tmp

BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = .github/CONTRIBUTING.md LICENSE README.md corpus
dist_man_MANS = man/ridgez.1 man/ridgez-archive.1 man/ridgez-lab.1 man/ridgez-measure.1 \
	man/ridgez.3 man/ridgez.5 man/ridgez.7
.PHONY: $(PHONY_TARGETS)
PHONY_TARGETS =

include lib/base/local.am
include lib/sys/local.am
include lib/image/local.am
include lib/binarize/local.am
include lib/print/local.am
include lib/align/local.am
include lib/learn/local.am
include codec/include/local.am
include codec/coder/local.am
include codec/bilevel/local.am
include codec/grey/local.am
include codec/wsq/local.am
include codec/wsq/model/local.am
include codec/recipe/local.am
include codec/stream/local.am
include codec/archive/local.am
include codec/measure/local.am
include tools/common/local.am
include tools/ridgez/local.am
include tools/lab/local.am
include tools/bench/local.am
include tools/python/local.am
include tools/local.am
include tests/support/local.am
include tests/lib/base/local.am
include tests/lib/sys/local.am
include tests/lib/image/local.am
include tests/lib/binarize/local.am
include tests/lib/print/local.am
include tests/lib/align/local.am
include tests/lib/learn/local.am
include tests/codec/coder/local.am
include tests/codec/bilevel/local.am
include tests/codec/grey/local.am
include tests/codec/wsq/local.am
include tests/codec/recipe/local.am
include tests/codec/stream/local.am
include tests/codec/archive/local.am
include tests/codec/measure/local.am
include tests/tools/common/local.am
include tests/tools/lab/local.am
include tests/tools/local.am
include tests/python/local.am
include tests/golden/local.am
include tests/reference/local.am
include tests/install/local.am
include tests/faults/local.am
include tests/fuzz/local.am
