AC_INIT([dimscope], [0.2.0])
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
PKG_PROG_PKG_CONFIG([0.9.0], [:])
PKG_INSTALLDIR

dnl DS_FIND(VARIABLE, pkg-config module, header, -lNAME, if found, if not)
dnl The header is for libraries that some packagers ship with no pkg-config file.
AC_DEFUN([DS_FIND], [PKG_CHECK_MODULES([$1], [$2], [$5],
    [m4_ifval([$3], [AC_CHECK_HEADER([$3], [$1_LIBS=$4; $5], [$6])], [$6])])])

dnl DS_MISS(what, Debian package, conda-forge package): what is missing is reported together, at the end.
AC_DEFUN([DS_MISS], [{ missing="${missing:+$missing, }$1" from_debian="$from_debian $2" from_conda="$from_conda${from_conda:+ }$3"; }])
missing= from_debian= from_conda= left_out=
AS_IF([test -z "$PKG_CONFIG"], [DS_MISS([pkg-config], [pkgconf], [pkg-config])])

dnl DS_NEED(VARIABLE, pkg-config module, Debian package, conda-forge package, [header, -lNAME])
AC_DEFUN([DS_NEED], [DS_FIND([$1], [$2], [$5], [$6], [:], [DS_MISS([$2], [$3], [$4])])])
DS_NEED([LMDB], [lmdb], [liblmdb-dev], [lmdb], [lmdb.h], [-llmdb])
DS_NEED([XXHASH], [libxxhash >= 0.8], [libxxhash-dev], [xxhash])
DS_NEED([PNG], [libpng], [libpng-dev], [libpng zlib])
DS_NEED([JPEG], [libjpeg], [libjpeg-dev], [libjpeg-turbo])
DS_NEED([EXIF], [libexif], [libexif-dev], [libexif])
DS_NEED([LEPTONICA], [lept >= 1.79], [libleptonica-dev], [leptonica])
DS_NEED([ZIP], [libzip], [libzip-dev], [libzip], [zip.h], [-lzip])
DS_NEED([FREETYPE], [freetype2], [libfreetype-dev], [freetype])
DS_NEED([JANSSON], [jansson], [libjansson-dev], [jansson])
DS_NEED([UTF8PROC], [libutf8proc], [libutf8proc-dev], [libutf8proc], [utf8proc.h], [-lutf8proc])
DS_NEED([NCURSES], [ncursesw], [libncurses-dev], [ncurses])
DS_NEED([OPENBLAS], [openblas], [libopenblas-dev], [openblas])
DS_NEED([GSL], [gsl], [libgsl-dev], [gsl])
AC_CHECK_HEADER([csv.h], [], [DS_MISS([libcsv], [libcsv-dev], [])])

AC_ARG_WITH([font], [AS_HELP_STRING([--with-font=FILE], [TrueType font for text in PNG files (default: DejaVu Sans)])],
            [], [with_font=yes])
AC_MSG_CHECKING([for the font])
AS_IF([test "$with_font" = yes], [
    for with_font in ${CONDA_PREFIX:+"$CONDA_PREFIX/fonts/DejaVuSans.ttf"} \
        /usr/share/fonts/*/DejaVuSans.ttf /usr/share/fonts/*/*/DejaVuSans.ttf DejaVuSans.ttf; do
        test -f "$with_font" && break
    done])
AS_IF([test -f "$with_font"], [FONT=$(realpath -s "$with_font")],
      [FONT=no; DS_MISS([the font $with_font], [fonts-dejavu-core], [font-ttf-dejavu-sans-mono])])
AC_MSG_RESULT([$FONT])
AC_SUBST([FONT])
AC_DEFINE_UNQUOTED([DS_FONT], ["$FONT"], [Font for text in PNG files, until a copy is installed])

AS_IF([test -n "$missing"], [AC_MSG_ERROR([missing: $missing
  Debian, Ubuntu:  apt-get install$from_debian
  conda-forge:     ${from_conda:-(none)}
conda-forge has no libcsv; $srcdir/docs/install.md shows how to build it, and all else, without root.])])

dnl GSL is to use OpenBLAS, not the CBLAS that comes with it; ncurses's feature macros would override ours.
GSL_LIBS=$(echo "$GSL_LIBS" | sed 's/-l\(gsl\)\{0,1\}cblas//g')
NCURSES_CFLAGS=$(echo " $NCURSES_CFLAGS" | sed 's/ -D[[^ ]]*//g')

dnl DS_WANT(VARIABLE, pkg-config module, Debian package, what it adds, [header, -lNAME])
AC_DEFUN([DS_WANT], [
    AC_ARG_WITH(m4_tolower([$1]), [AS_HELP_STRING([--without-]m4_tolower([$1]), [leave out $4])],
                [wanted=$withval], [wanted=maybe])
    found=no
    AS_IF([test "$wanted" != no], [DS_FIND([$1], [$2], [$5], [$6], [found=yes], [found=no])])
    AS_CASE([$found-$wanted],
            [yes-*], [AC_DEFINE([HAVE_$1], [1], [$4])],
            [*-no], [],
            [*-maybe], [left_out="$left_out$as_nl  $4: needs $2 (Debian: $3)"],
            [AC_MSG_ERROR([$2 was asked for, but is missing (Debian: $3)])])])
DS_WANT([HDF5], [hdf5], [libhdf5-dev], [reading HDF5 and MATLAB v7.3 files], [hdf5.h], [-lhdf5])
DS_WANT([MATIO], [matio], [libmatio-dev], [reading MATLAB v5 files], [matio.h], [-lmatio])
DS_WANT([SIXEL], [libsixel], [libsixel-dev], [sixel pictures])
DS_WANT([LIBLINEAR], [liblinear], [liblinear-dev], [analyze simulation], [linear.h], [-llinear])
DS_WANT([CMOCKA], [cmocka], [libcmocka-dev], [the unit tests])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$found" = yes])

AC_ARG_VAR([TEST_PYTHON], [Python with pytest, NumPy and SciPy, for make check])
AC_PATH_PROG([TEST_PYTHON], [python3], [python3], [/usr/bin:$PATH])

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
AS_IF([test -n "$left_out"], [AC_MSG_WARN([building without$left_out])])
