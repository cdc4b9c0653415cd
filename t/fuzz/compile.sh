# shellcheck shell=sh
cp "$ROOT"/t/data/profile/*.profdata .
