#!/bin/sh
# Unpacks Debian's arm64 builds of our libraries into the named folder. The system's own package
# state is not touched.
set -eu
mkdir -p "$1/apt/lists/partial" "$1/apt/debs"
root=$(cd "$1" && pwd)
cd "$root/apt/debs"
set -- -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User="$(id -un)" \
    -o Dir::State="$root/apt" -o Dir::State::status=/dev/null -o Dir::Cache="$root/apt"
apt-get "$@" update
apt-get "$@" download libcjson1 libcjson-dev libisal2 libisal-dev libxxhash0 libxxhash-dev libexif12 libexif-dev
for package in *.deb; do
    dpkg-deb -x "$package" "$root"
done
touch "$root/complete"
