# The protocol's own test suite. It is kept out of package.json because it brings a hundred packages of its own.
# It needs Node.js 22 or later, which shipping.sh installs.
conformance_version=0.1.16
if ! grep -qs "\"version\": \"$conformance_version\"" \
  "$TESTLOOP_TOOLS/conformance/node_modules/@modelcontextprotocol/conformance/package.json"; then
  npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$TESTLOOP_TOOLS/conformance" \
    "@modelcontextprotocol/conformance@$conformance_version"
fi
