# A newer Node.js, bubblewrap, and the checkers of the workflows, the install script and the compose file. None goes on the path.
if [[ ! -f $TESTLOOP_TOOLS/shipping/ready-2 ]]; then
  micromamba create --yes --quiet --prefix "$TESTLOOP_TOOLS/shipping" --channel conda-forge \
    nodejs=24 bubblewrap actionlint shellcheck docker-compose
  touch "$TESTLOOP_TOOLS/shipping/ready-2"
fi
if ! command -v zip >/dev/null || ! command -v unzip >/dev/null; then
  as_root=$([ "$(id -u)" = 0 ] || echo sudo)
  $as_root apt-get update -qq
  $as_root apt-get install -y -qq --no-install-recommends zip unzip >/dev/null
fi
