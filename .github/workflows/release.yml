# A tag such as v1.2.3 drafts a release. Started by hand, it only builds and tries the archives.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-musl, runner: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-musl, runner: ubuntu-24.04-arm }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025 }
    name: ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: "25"
      - run: rustup toolchain install stable --profile minimal --no-self-update && rustup default stable
      - name: Build the archive
        id: build
        env:
          TARGET: ${{ matrix.target }}
        run: |
          archive=$(.ci/package "$TARGET")
          echo "archive=$archive" >>"$GITHUB_OUTPUT"
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: ${{ steps.build.outputs.archive }}
          if-no-files-found: error
      - name: Run it on the example
        env:
          ARCHIVE: ${{ steps.build.outputs.archive }}
        run: .ci/try-package "$ARCHIVE"

  draft:
    if: github.event_name == 'push'
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          if [ ! -f "peaberry-${GITHUB_REF_NAME#v}-x86_64-unknown-linux-musl.tar.gz" ]; then
            echo "::error::The tag does not match the version in Cargo.toml"
            exit 1
          fi
          sha256sum peaberry-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes peaberry-* SHA256SUMS
