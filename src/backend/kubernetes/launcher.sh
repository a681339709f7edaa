# The first process of a pod. It runs the function `job`, which is defined before this text, passes
# signals on, holds the time limit, and leaves what it saw in the pod's termination message.
# It needs only sh and sleep. $1 and $2 are the ages for the limit and the warning (0 for none),
# and $3 names the warning. Lines that start with # are not sent to the cluster.
limit=$1 warning=$2 signal=$3 peak=0 noted=0 groups=/sys/fs/cgroup
note() { echo "forestall $*" >>/dev/termination-log; }
# Sets $sum to the total of the lines of the file $1 whose names match $2, $3 or $4.
total() {
  sum=0
  [ -r "$1" ] || return 0
  while read -r name amount; do
    case $name in "$2" | "$3" | "$4") sum=$((sum + amount)) ;; esac
  done <"$1"
}
# Without process ids of its own, "every process" would include other containers' or the node's.
signal_all() {
  if [ $$ = 1 ]; then kill -s "$1" -1; else kill -s "$1" "$child"; fi
}
# The warning would kill a process without a handler, so those that have one are preferred.
warn() {
  number=1 caught=
  until [ "$(kill -l $number)" = "$signal" ] || [ $number = 32 ]; do number=$((number + 1)); done
  [ $$ = 1 ] && for status in /proc/[0-9]*/status; do
    pid=${status#/proc/} pid=${pid%/*}
    while read -r name mask; do
      [ "$name" = SigCgt: ] && [ "$pid" != 1 ] && [ $((0x${mask#????????} >> (number - 1) & 1)) = 1 ] &&
        kill -s "$signal" "$pid" && caught=1
    done <"$status"
  done
  [ "$caught" ] || kill -s "$signal" "$child"
}
if [ -e $groups/memory.max ]; then
  stat=$groups/memory.stat most=$groups/memory.peak events=$groups/memory.events
else
  stat=$groups/memory/memory.stat most=$groups/memory/memory.max_usage_in_bytes
  events=$groups/memory/memory.oom_control
fi
IFS=. read -r began _ </proc/uptime
trap 'note interrupted; signal_all TERM' TERM
# The cluster would mix two streams out of order.
job 2>&1 &
child=$!
exec 2>/dev/null
{
  while sleep 1; do
    total $stat anon total_rss shmem
    [ $sum -gt $((noted + noted / 20)) ] && noted=$sum && note peak $sum
    total $events oom_kill - -
    [ $sum = 0 ] || signal_all KILL
    IFS=. read -r now _ </proc/uptime
    [ "$warning" -gt 0 ] && [ $((now - began)) -ge "$warning" ] && warning=0 && note warned && warn
    if [ "$limit" -gt 0 ] && [ $((now - began)) -gt "$limit" ]; then
      note timeout
      signal_all TERM
      sleep 3
      signal_all KILL
    fi
  done
} &
watcher=$!
# A trapped signal ends a wait early.
while wait $child; code=$?; [ $code -gt 128 ] && kill -0 $child; do :; done
trap '' TERM
kill $watcher
# The kernel's own peak catches what samples miss, but it counts cached files.
total $stat file total_cache -
read -r peak <$most
note peak $((peak - sum))
total $events oom_kill - -
[ $sum = 0 ] || note oom
total $groups/cpu.stat usage_usec - -
[ $sum = 0 ] && read -r sum <$groups/cpuacct/cpuacct.usage && sum=$((sum / 1000))
note cpu $sum
exit $code
