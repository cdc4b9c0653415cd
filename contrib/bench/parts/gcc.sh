# The same comparison on GCC's cc1plus. It has no targets.
# shellcheck shell=sh source=contrib/bench/common.sh
. "$HERE/common.sh"
# shellcheck source=contrib/bench/orders.sh
. "$HERE/orders.sh"
subject gcc
compare_orders 15
