#!/bin/sh
# Installs testloop from a release, after checking its SHA-256, or from source where no release can be fetched.
#
#   TESTLOOP_REPOSITORY  the repository's URL. A release's copy of this script knows its own
#   TESTLOOP_VERSION     such as 1.2.3. By default the latest release
#   TESTLOOP_PREFIX      the programs go in its bin folder. By default ~/.local
set -eu

released_from=''

say() { printf 'testloop: %s\n' "$*" >&2; }
fail() {
  say "$*"
  exit 1
}
has() { command -v "$1" >/dev/null 2>&1; }

check_tools() {
  has node || fail "Node.js 20.11 or later is needed, and node is not on the PATH."
  node -e 'const [a, b] = process.versions.node.split("."); process.exit(a * 1000 + +b < 20011 ? 1 : 0)' ||
    fail "Node.js 20.11 or later is needed, and this is $(node --version)."
  has npm || fail "npm is needed, and is not on the PATH."
}

download() {
  curl --fail --silent --show-error --location --proto-redir =https --retry 2 --connect-timeout 20 \
    --output "$scratch/$1" --url "$release/$1"
}

# A wrong or missing sum ends the installation: to go on from source would hide that a release was tampered with.
check_sum() {
  download testloop.tgz.sha256 || fail "$release has no testloop.tgz.sha256 to check against. Nothing was installed."
  wanted=$(awk '{ print tolower($1); exit }' "$scratch/testloop.tgz.sha256" | tr -d '\r')
  found=$(node -p 'crypto.createHash("sha256").update(fs.readFileSync(process.argv[1])).digest("hex")' "$scratch/testloop.tgz")
  [ "$found" = "$wanted" ] ||
    fail "The SHA-256 of testloop.tgz is $found, and the release says '$wanted'. Nothing was installed."
}

build_from_source() {
  say "No release could be fetched from $release. Building from source."
  has git || fail "Building from source needs git, which is not on the PATH."
  git -c advice.detachedHead=false clone --quiet --depth 1 ${tag:+--branch "$tag"} -- "$repository" "$scratch/source" ||
    fail "Could not clone $repository${tag:+ at $tag}. Check TESTLOOP_REPOSITORY and TESTLOOP_VERSION."
  mkdir "$scratch/packed"
  # Said aloud, since with ignore-scripts in the user's .npmrc, npm would pack without building.
  (cd "$scratch/source" && npm pack --loglevel=error --ignore-scripts=false --pack-destination "$scratch/packed" >&2) ||
    fail "The build failed. Nothing was installed."
  mv "$scratch"/packed/*.tgz "$scratch/testloop.tgz"
}

main() {
  [ $# -eq 0 ] || fail "This script takes no arguments. Set TESTLOOP_REPOSITORY, TESTLOOP_VERSION or TESTLOOP_PREFIX."
  repository=${TESTLOOP_REPOSITORY:-$released_from}
  [ -n "$repository" ] || fail "Set TESTLOOP_REPOSITORY to the repository's URL."
  repository=${repository%/}
  prefix=${TESTLOOP_PREFIX:-$HOME/.local}
  tag=${TESTLOOP_VERSION:+v${TESTLOOP_VERSION#v}}
  release=${repository%.git}/releases/latest/download
  [ -z "$tag" ] || release=${repository%.git}/releases/download/$tag
  check_tools

  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  trap 'exit 130' INT
  trap 'exit 143' TERM HUP

  if download testloop.tgz; then check_sum; else build_from_source; fi
  npm install --global --prefix "$prefix" --ignore-scripts --no-audit --no-fund --loglevel=error "$scratch/testloop.tgz" >&2 ||
    fail "npm could not install into $prefix. If that is not yours to write, set TESTLOOP_PREFIX."

  version=$("$prefix/bin/testloop" --version) || fail "$prefix/bin/testloop was installed, but does not start."
  say "Installed $version in $prefix/bin."
  case :$PATH: in
  *:"$prefix/bin":*) ;;
  *) say "Add $prefix/bin to your PATH." ;;
  esac
}

# Called last, so that a download of this script that was cut short does nothing.
main "$@"
