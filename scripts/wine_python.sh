#!/bin/sh
# Runs a Windows Python under Wine, on this checkout: sh scripts/wine_python.sh -m referee --help
# The first run makes it in .tools/wine, with Debian's wine, wine64 and gcc-mingw-w64-x86-64-win32,
# micromamba, and the pip of $PYTHON. Its output may go to a pipe, but under Wine 8 not to a file.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd -P)
home=$root/.tools/wine
python=${PYTHON:-python3}
version=3.12
export WINEPREFIX="$home/prefix" WINEDEBUG=-all
# No offers to download Mono or Gecko, and no device drivers, which slow every look at a file.
# NumPy needs Microsoft's C library, which conda brings.
export WINEDLLOVERRIDES="mscoree,mshtml,winedevice.exe=;ucrtbase=n,b"
unset DISPLAY WAYLAND_DISPLAY PYTHONPATH
# Debian's wrapper asks for 32-bit Wine at every start.
wine=$(command -v /usr/lib/wine/wine64 || command -v wine)

make_python() {
    rm -rf "$home/python" "$WINEPREFIX"
    micromamba create -qy -p "$home/python" --platform win-64 -c conda-forge "python=$version"
    # pip judges markers by this machine, so it misses what only Windows needs: colorama.
    "$python" -c 'import sys, tomllib
print(*tomllib.load(sys.stdin.buffer)["project"]["dependencies"], "colorama", sep="\n")' \
        <"$root/pyproject.toml" >"$home/requirements.txt"
    "$python" -m pip install --quiet --disable-pip-version-check --no-compile \
        --target "$home/python/Lib/site-packages" --platform win_amd64 \
        --python-version "$version" --only-binary :all: -r "$home/requirements.txt"
    # Wine tells apart folders that Windows would not, and takes the one that is spelt alike.
    rm -rf "$home/python/lib"
    printf '../../../../../%s\n' . sdk/python sample_bots/python \
        >"$home/python/Lib/site-packages/checkout.pth"
    # Wine 8 lacks this library, from which pydantic takes random numbers.
    x86_64-w64-mingw32-gcc -shared -o "$home/python/bcryptprimitives.dll" -x c - -ladvapi32 <<'C'
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) {
    return RtlGenRandom(data, (ULONG)size);
}
C
    # Wine 8 aborts on the WMI query in platform.system(), which does without this module.
    rm "$home/python/DLLs/_wmi.pyd"
    "$wine" winecfg -v win10
}

mkdir -p "$home"
made=$home/made-$(cat "$0" "$root/pyproject.toml" | cksum | cut -d' ' -f1)
{
    flock 9
    if [ ! -e "$made" ]; then
        rm -f "$home"/made-*
        (make_python) >&2 </dev/null 9>&-
        touch "$made"
    fi
} 9>"$home/lock"
export WINEPATH="Z:$home/python/Library/bin"
exec "$wine" "$home/python/python.exe" "$@"
