#!/bin/sh
# watchdog.sh PROGRAM [ARGUMENT...]
# Reads lines until its writer is gone, and then gives the last whole one to the program.
# A shell does the waiting because it costs next to nothing, and the program is seldom needed.
last=
while IFS= read -r line; do last=$line; done
[ -z "$last" ] || printf '%s' "$last" | "$@"
