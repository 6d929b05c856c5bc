#!/bin/sh
# make-deb.sh SOURCE VERSION [CONFIGURE_FLAG...]: builds in that copy of the source, and writes the package here.
set -eu
umask 022
source=$(realpath "$1") version=$2 output=$PWD
shift 2
root=$source/build/debian/dimscope

if ! command -v dpkg-shlibdeps >/dev/null; then
    echo 'make deb needs the package dpkg-dev' >&2
    exit 1
fi

mkdir -p "$root/DEBIAN"
cd "$source/build"
eval "$(dpkg-buildflags --export=sh)"
../configure -q --prefix=/usr --libdir="/usr/lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)" \
    --with-font=/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf --with-hdf5 --with-matio --with-sixel \
    --with-liblinear --without-cmocka --disable-dependency-tracking "$@"
make -s install-strip DESTDIR="$root" zshcompletiondir=/usr/share/zsh/vendor-completions

ln -sf ../fonts/truetype/dejavu/DejaVuSans.ttf "$root/usr/share/dimscope/font.ttf"
cp ../share/packaging/copyright "$root/usr/share/doc/dimscope/"
strip --strip-debug "$root"/usr/lib/*/libdimscope.a
gzip -9n "$root"/usr/share/man/man*/*
(cd "$root" && find usr -type f -exec md5sum {} + | sort -k2 >DEBIAN/md5sums)

# dpkg-shlibdeps runs only beside a debian/control.
: >debian/control
libraries=$(dpkg-shlibdeps -O "$root/usr/bin/dimscope" "$root/usr/libexec/dimscope/dimscope-worker")
maintainer="${DEBFULLNAME:-$(id -un)} <${DEBEMAIL:-$(id -un)@localhost}>"
sed -e "s/%VERSION%/$version/" -e "s/%ARCHITECTURE%/$(dpkg --print-architecture)/" \
    -e "s/%SIZE%/$(du -sk "$root/usr" | cut -f1)/" -e "s/%LIBRARIES%/${libraries#*=}/" \
    -e "s/%MAINTAINER%/$(printf %s "$maintainer" | sed 's|[/&\\]|\\&|g')/" \
    ../share/packaging/control.in >"$root/DEBIAN/control"
dpkg-deb --root-owner-group --build "$root" "$output"
