AC_INIT([dimscope], [0.1.0])
AC_CONFIG_SRCDIR([src/base/error.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
AC_PROG_RANLIB
AC_C_BIGENDIAN([AC_MSG_ERROR([dimscope needs a little-endian machine])])
PKG_PROG_PKG_CONFIG

dnl DS_NEED(VARIABLE, pkg-config module, Debian package): failures are collected and reported together.
missing=
AC_DEFUN([DS_NEED], [PKG_CHECK_MODULES([$1], [$2], [], [missing="$missing $3"])])
DS_NEED([LMDB], [lmdb], [liblmdb-dev])
DS_NEED([XXHASH], [libxxhash >= 0.8], [libxxhash-dev])
DS_NEED([PNG], [libpng], [libpng-dev])
DS_NEED([JPEG], [libjpeg], [libjpeg-dev])
DS_NEED([EXIF], [libexif], [libexif-dev])
DS_NEED([ZIP], [libzip], [libzip-dev])
DS_NEED([FREETYPE], [freetype2], [libfreetype-dev])
DS_NEED([JANSSON], [jansson], [libjansson-dev])
DS_NEED([NCURSES], [ncursesw], [libncurses-dev])
DS_NEED([OPENBLAS], [openblas], [libopenblas-dev])
DS_NEED([GSL], [gsl], [libgsl-dev])
AC_CHECK_HEADER([csv.h], [], [missing="$missing libcsv-dev"])
AS_IF([test -n "$missing"], [AC_MSG_ERROR([missing libraries; on Debian, install:$missing])])

dnl GSL is to use OpenBLAS, not the CBLAS that comes with it; ncurses's feature macros would override ours.
GSL_LIBS=$(echo "$GSL_LIBS" | sed 's/-lgslcblas//')
NCURSES_CFLAGS=$(echo " $NCURSES_CFLAGS" | sed 's/ -D[[^ ]]*//g')

dnl DS_WANT(VARIABLE, pkg-config module, what it adds)
AC_DEFUN([DS_WANT], [PKG_CHECK_MODULES([$1], [$2], [AC_DEFINE([HAVE_$1], [1], [$3])],
                                       [AC_MSG_WARN([no $2: building without $3])])])
DS_WANT([HDF5], [hdf5], [reading HDF5 and MATLAB v7.3 files])
DS_WANT([MATIO], [matio], [reading MATLAB v5 files])
DS_WANT([SIXEL], [libsixel], [sixel pictures])

PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [AC_MSG_WARN([no cmocka: make check will not build])])
AC_ARG_VAR([TEST_PYTHON], [Python with pytest, NumPy and SciPy, for make check])
AC_PATH_PROG([TEST_PYTHON], [python3], [python3], [/usr/bin:$PATH])

AC_ARG_WITH([font], [AS_HELP_STRING([--with-font=FILE], [TrueType font for text in PNG files])],
            [], [with_font=/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf])
AC_DEFINE_UNQUOTED([DS_FONT], ["$with_font"], [Font for text in PNG files])

dnl gcc warns of every snprintf that may cut a message short; clang 14 does not know the option.
AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[#ifdef __clang__
#error
#endif]])], [AC_SUBST([QUIET_TRUNCATION], [-Wno-format-truncation])])
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])
AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan])])
AS_IF([test "$enable_sanitizers" = yes],
      [AC_SUBST([SANITIZE], ["-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"])
       AC_DEFINE([DS_SANITIZED], [1], [Built with ASan and UBSan])])

dnl Lets the programs find their data in a build tree.
AC_CONFIG_COMMANDS([share], [test -e share || ln -s "$srcdir/share" share])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
