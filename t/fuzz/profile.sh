# shellcheck shell=sh
gzip -n <format-1.profdata >format-1.gz
zstd -q <format-1.profdata >format-1.zst
