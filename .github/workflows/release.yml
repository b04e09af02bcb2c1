name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          package-manager-cache: false
      - name: Check that the tag is the package's version
        run: |
          version=$(node -p 'require("./package.json").version')
          if [ "$GITHUB_REF_NAME" != "v$version" ]; then
            echo "::error::The tag is $GITHUB_REF_NAME, and package.json says $version."
            exit 1
          fi
      - run: node scripts/release.js "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" "$RUNNER_TEMP/release"
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: ${{ runner.temp }}/release
          if-no-files-found: error

  try:
    name: Try the files on ${{ matrix.os }}
    needs: build
    strategy:
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 15
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - uses: actions/download-artifact@v5
        with:
          name: release
          path: releases/latest/download
      - name: Install with the script
        if: runner.os != 'Windows'
        run: |
          TESTLOOP_REPOSITORY="file://$PWD" TESTLOOP_PREFIX="$PWD/prefix" sh releases/latest/download/install.sh
          echo "PROGRAM=$PWD/prefix/bin/testloop" >> "$GITHUB_ENV"
      - name: Unpack the zip
        if: runner.os == 'Windows'
        run: |
          unzip -q releases/latest/download/testloop-windows-x64.zip
          echo "PROGRAM=$PWD/testloop/testloop.cmd" >> "$GITHUB_ENV"
      - name: Generate tests and run them
        run: |
          mkdir project && cd project
          echo '{ "type": "module", "scripts": { "test": "node --test" } }' > package.json
          echo 'export const sign = (n) => (n < 0 ? "-" : "+");' > sign.js
          "$PROGRAM" generate sign.js
          "$PROGRAM" run

  publish:
    needs: try
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: release
      - run: sha256sum --check ./*.sha256
      - run: gh release create "$GITHUB_REF_NAME" ./* --verify-tag --generate-notes --prerelease="$PRERELEASE"
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          PRERELEASE: ${{ contains(github.ref_name, '-') }}
