#!/bin/sh
# avx512.sh [vbmi] PROGRAM: runs a static x86-64 program on this CPU if it has Skylake's AVX-512,
# and VBMI if that is asked for; and else under Bochs.
features="f cd bw dq vl" model=corei7_skylake_x
if [ "$1" = vbmi ]; then
  features="$features vbmi" model=corei3_cnl
  shift
fi
for feature in $features; do
  grep -qsw "avx512$feature" /proc/cpuinfo || exec "$(dirname "$0")/bochs/run.sh" "$model" "$1"
done
exec "$1"
