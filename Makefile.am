# The targets. Each subject lists its files in a local.am of its own.
ACLOCAL_AMFLAGS = -I .aux

AM_CPPFLAGS = -include config.h -I$(top_srcdir) -I$(top_srcdir)/lib -I$(top_srcdir)/codec \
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

lib_LTLIBRARIES = libridgez.la
libridgez_la_SOURCES =
libridgez_la_LIBADD = libcore.la
libridgez_la_LDFLAGS = -version-info 1:0:0 -no-undefined -export-symbols-regex '^ridgez_'
include_HEADERS = \
	codec/ridgez.h \
	codec/ridgez_entropy.h \
	lib/ridgez_binarize.h \
	lib/ridgez_image.h \
	lib/ridgez_print.h \
	lib/ridgez_support.h \
	lib/ridgez_types.h
pkgconfig_DATA = ridgez.pc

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
COMMAND_TESTS =

BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = LICENSE README.md
dist_man_MANS = man/ridgez.1 man/ridgez-archive.1 man/ridgez-lab.1 man/ridgez-measure.1 \
	man/ridgez.3 man/ridgez.5 man/ridgez.7
.PHONY: $(PHONY_TARGETS)
PHONY_TARGETS =

include lib/base/local.am
include lib/sys/local.am
include lib/image/local.am
include lib/binarize/local.am
include lib/align/local.am
include lib/net/local.am
include codec/local.am
include codec/bilevel/local.am
include codec/grey/local.am
include codec/file/local.am
include codec/archive/local.am
include tools/local.am
include tools/ridgez/archive/local.am
include tools/lab/local.am
include tools/synth/local.am
include tools/train/local.am
include tools/match/local.am
include tools/study/local.am
include tools/bench/local.am
include tools/python/local.am
include tools/scripts.am
include tests/support/local.am
include tests/golden/local.am
include tests/reference/local.am
include tests/install/local.am
include tests/faults/local.am
include tests/fuzz/local.am
