PKG_CHECK_MODULES([PNG], [libpng >= 1.6], [],
    [AC_MSG_ERROR([libpng is missing (Debian: libpng-dev, Fedora: libpng-devel)])])
