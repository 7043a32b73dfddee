#!/usr/bin/env bash
# Usage: symbols.sh GLIBC FILE...
# Fails if a program or library needs anything but the C library of that version.
set -euo pipefail

glibc=$1
shift
status=0

complain() {
  echo "FAIL  $file $*"
  status=1
}

for file in "$@"; do
  needs=$(readelf --version-info "$file" | sed -n 's/.* Name: \([^ ]*\) .*/\1/p' | sort -uV)
  newest=$(printf '%s\n' "$needs" "GLIBC_$glibc" | sort -V | tail -n 1)
  [[ -n $needs ]] || complain "names no version of any symbol"
  [[ $newest == "GLIBC_$glibc" ]] || complain "needs $newest"
  if grep -v '^GLIBC_[0-9]' <<<"$needs"; then complain "needs those versions"; fi

  dynamic=$(readelf --dynamic "$file")
  if grep NEEDED <<<"$dynamic" | grep -vE '\[(lib(c|m|dl|rt|pthread)\.so|ld-linux)'; then
    complain "needs more than the C library"
  fi
  if grep -E 'RPATH|RUNPATH' <<<"$dynamic"; then complain "looks for libraries on the build machine"; fi
  # Grace and many other Arm servers run kernels with pages of 64 KiB.
  if [[ $(readelf --file-header "$file") == *AArch64* ]] &&
    readelf --wide --segments "$file" | grep LOAD | grep -v ' 0x10000$'; then
    complain "cannot be loaded with pages of 64 KiB"
  fi
done
exit $status
