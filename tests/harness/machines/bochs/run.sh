#!/bin/sh
# run.sh MODEL PROGRAM: runs a static x86-64 Linux program on one of Bochs's CPUs, with
# its streams and exit status.
set -eu
command -v bochs >/dev/null || { printf "bochs is not installed" >&2 && exit 127; }
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$2" "$work/program"
cd "$work"
cat >input

# The disk holds the kernel, the program and its input, each in whole sectors.
gcc -O1 -Wall -Wextra -Wconversion -Werror -ffreestanding -fno-pie -fno-stack-protector \
  -mgeneral-regs-only -nostdlib -static -Wl,-T,"$here/kernel.ld",--build-id=none \
  -DPROGRAM_BYTES="$(wc -c <program)" -DINPUT_BYTES="$(wc -c <input)" \
  "$here/boot.S" "$here/kernel.c" -o kernel || exit 125
truncate -s %512 kernel program input
cat kernel program input >disk
truncate -s %$((16 * 63 * 512)) disk # Whole cylinders.

# Bochs starts in its debugger, and exits with 1 whatever happens.
echo continue >commands
touch stdout stderr
MODEL=$1 TERM=xterm timeout 600 bochs -q -f "$here/bochsrc" -rc commands </dev/null >console 2>&1 || true
cat stdout
cat stderr >&2
status=$(sed -n 's/.*exit status \([0-9][0-9]*\).*/\1/p' console)
[ -n "$status" ] || tail console log >&2
exit "${status:-125}"
