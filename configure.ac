AC_PREREQ([2.69])
AC_INIT([ridgez], [0.3.0])
AC_CONFIG_SRCDIR([codec/include/ridgez.h])
AC_CONFIG_AUX_DIR([.aux])
AC_CONFIG_MACRO_DIR([.aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE

m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([pkg-config is missing (Debian: pkg-config)])])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"],
    [AC_MSG_ERROR([pkg-config is missing (Debian: pkg-config, Fedora: pkgconf-pkg-config)])])
PKG_INSTALLDIR

missing=
PKG_CHECK_MODULES([ZLIB], [zlib >= 1.2.9], [], [missing="$missing
  zlib 1.2.9 (Debian: zlib1g-dev, Fedora: zlib-devel)"])
PKG_CHECK_MODULES([PNG], [libpng >= 1.6], [], [missing="$missing
  libpng 1.6 (Debian: libpng-dev, Fedora: libpng-devel)"])
AS_IF([test -n "$missing"], [AC_MSG_ERROR([these libraries are missing:$missing])])

AM_PROG_AR
LT_INIT

AC_SEARCH_LIBS([log2], [m])
AC_SEARCH_LIBS([pthread_create], [pthread])

# macOS has its own names for the times of a file.
AC_CHECK_MEMBER([struct stat.st_mtim], [], [
    AC_DEFINE([st_atim], [st_atimespec], [The time of access.])
    AC_DEFINE([st_ctim], [st_ctimespec], [The time of change.])
    AC_DEFINE([st_mtim], [st_mtimespec], [The time of modification.])], [[#include <sys/stat.h>]])

m4_include([lib/image/libraries.m4])

AC_ARG_WITH([openblas], [AS_HELP_STRING([--without-openblas], [build without training])])
AS_IF([test "$with_openblas" != no],
    [PKG_CHECK_MODULES([OPENBLAS], [openblas], [have_openblas=yes], [have_openblas=no])])
AM_CONDITIONAL([HAVE_OPENBLAS], [test "$have_openblas" = yes])
AS_IF([test "$have_openblas" = yes],
    [AC_DEFINE([HAVE_OPENBLAS], [1], [Define to build ridgez-lab train.])],
    [AC_MSG_NOTICE([no OpenBLAS (Debian: libopenblas-dev): ridgez-lab will not train])])

# A shared OpenBLAS is not linked, but loaded by the name that linking it records.
AS_IF([test "$have_openblas" = yes], [
    other_libs=$LIBS LIBS="$OPENBLAS_LIBS $LIBS"
    AC_LINK_IFELSE([AC_LANG_CALL([], [cblas_sgemm])],
        [openblas_soname=$($OBJDUMP -p conftest$EXEEXT | sed -n 's/^ *NEEDED *libopenblas/libopenblas/p')])
    LIBS=$other_libs])
AS_IF([test -n "$openblas_soname"], [
    AC_DEFINE_UNQUOTED([OPENBLAS_SONAME], ["$openblas_soname"], [The name to load OpenBLAS by.])
    OPENBLAS_LIBS=
    AC_SEARCH_LIBS([dlopen], [dl])])

m4_include([tools/bench/libraries.m4])

# The Python module is a layer over the shared library.
AM_PATH_PYTHON([3.9], [], [:])
AM_CONDITIONAL([HAVE_PYTHON], [test "$PYTHON" != : && test "$enable_shared" = yes])

PKG_CHECK_MODULES([CRITERION], [criterion], [have_criterion=yes], [have_criterion=no])
AM_CONDITIONAL([HAVE_CRITERION], [test "$have_criterion" = yes])

# A test compares the archive's Reed-Solomon code with this library's.
AC_CHECK_LIB([fec], [init_rs_char], [
    AC_SUBST([FEC_LIBS], [-lfec])
    AC_DEFINE([HAVE_FEC], [1], [Define to test against libfec.])])

AS_CASE([$host_cpu], [x86_64|amd64|i?86], [have_x86=yes], [have_x86=no])
AM_CONDITIONAL([HAVE_X86], [test "$have_x86" = yes])
AS_IF([test "$have_x86" = yes], [AC_DEFINE([HAVE_X86], [1], [Define to build the x86 kernels.])])

# Big-endian ARM is aarch64_be, and takes the plain C kernels.
AS_CASE([$host_cpu], [aarch64|arm64], [have_arm64=yes], [have_arm64=no])
AM_CONDITIONAL([HAVE_ARM64], [test "$have_arm64" = yes])
AS_IF([test "$have_arm64" = yes], [AC_DEFINE([HAVE_ARM64], [1], [Define to build the NEON kernels.])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make warnings in the source errors])])
# Only static functions pass vectors, so it is no matter that their ABI depends on the CPU.
WARNING_CFLAGS="-Wall -Wextra -Wconversion -Wno-psabi"
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])

AC_CONFIG_FILES([Makefile ridgez.pc:codec/include/ridgez.pc.in])
AC_OUTPUT
