# What an order gains on clang, beside lld's own.
# shellcheck shell=sh source=contrib/bench/common.sh
. "$HERE/common.sh"
# shellcheck source=contrib/bench/orders.sh
. "$HERE/orders.sh"
subject clang
compare_orders 21

target 'short: peak RSS / unordered' "$(value short ours rss) / $(value short unordered rss)" '<=' 0.54
target 'short, cold cache: time / unordered' "$(value cold ours ratio)" '<=' 0.55
target 'long: time / unordered, top of the interval' "$(value long ours high)" '<' 1
target 'long: time / cdsort, bottom of the interval' "$(value long ours low2)" '<=' 1
