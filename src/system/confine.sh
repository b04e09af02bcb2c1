#!/bin/sh
# confine.sh SCRATCH [CACHE...] -- PROGRAM [ARGUMENT...]
# Runs inside new user, mount, network and process namespaces. Makes every mount read-only but for those folders,
# hides the machine's devices and services' sockets, gives up the right to undo that, and starts the program.
set -eu
writable=$1
here=$(pwd -P)
PATH=$PATH:/usr/sbin:/sbin:/usr/bin:/bin

# Each gets a mount of its own, made after the list of those to lock has been read. The list spells a space as \040.
mounts=$(cut -d ' ' -f 5,6 /proc/self/mountinfo)
while [ "$1" != -- ]; do
  mount --bind "$1" "$1"
  shift
done
shift

devices=$(mktemp -d "$writable/dev.XXXXXX")
mount -t tmpfs tmpfs "$devices"
for name in null zero full random urandom; do
  : >"$devices/$name"
  mount --bind "/dev/$name" "$devices/$name"
done
mkdir "$devices/shm"
ln -s /proc/self/fd "$devices/fd"
ln -s /proc/self/fd/0 "$devices/stdin"
ln -s /proc/self/fd/1 "$devices/stdout"
ln -s /proc/self/fd/2 "$devices/stderr"

while read -r escaped options; do
  case $options in ro | ro,*) continue ;; esac
  point=$escaped
  case $escaped in *\\*) point=$(printf '%b' "$(printf '%s' "$escaped" | sed 's/\\/\\0/g')") ;; esac
  case $point in /dev | /dev/*) continue ;; esac
  # What we cannot reach, the program cannot reach either.
  mount -o "remount,bind,ro${options#rw}" "$point" 2>/dev/null || [ ! -w "$point" ]
done <<EOF
$mounts
EOF

case $writable in /dev/*) exit 1 ;; esac
mount --rbind "$devices" /dev
for sockets in /run/docker.sock /run/postgresql /run/mysqld /run/redis /run/dbus /run/systemd /run/containerd; do
  if [ -d "$sockets" ]; then mount -t tmpfs -o ro tmpfs "$sockets"; fi
  if [ -S "$sockets" ]; then mount --bind /dev/null "$sockets"; fi
done
ip link set lo up 2>/dev/null || true

cd "$here"
exec setpriv --no-new-privs --bounding-set=-all --inh-caps=-all -- "$@"
