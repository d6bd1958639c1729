#!/bin/sh
# Cargo's RUSTC_WRAPPER. It copies a library from the build in $LENDER if that has the very same
# one, and compiles all else. Cargo itself would not take them, as their sources lay elsewhere.
set -eu
folder= suffix= previous=
for word; do
    [ "$previous" != --out-dir ] || folder=$word
    case $word in extra-filename=*) suffix=${word#*=} ;; esac
    previous=$word
done
lent=$LENDER/target/${folder##*/target/}
notes=${CARGO_CRATE_NAME:-}$suffix.d
case ${CARGO_MANIFEST_DIR:-} in
*/registry/src/*) [ -e "$lent/$notes" ] || exec "$@" ;;
*) exec "$@" ;;
esac
cp "$lent"/*"$suffix"* "$folder"
echo "$notes:" >"$folder/$notes"
