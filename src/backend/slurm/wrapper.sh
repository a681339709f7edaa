# Runs one attempt on a compute node, which needs nothing but bash and the batch's folder.
# The lines above set _records, _submission, _beat_seconds and _first_array_id.
# Names start with _ to keep clear of the job's.

# The status with which a second copy leaves. Never 0: Slurm's COMPLETED must mean the job's own.
_not_mine=75
_task=$_records/tasks/$_submission.${SLURM_ARRAY_TASK_ID:-0}
_job_id=${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}
_array_id=${_first_array_id:-$_job_id}
_kept_outputs=()

_note() { echo "$*" >>"$_claim"; }

# A signal kills a process that has no handler for it, so those that have one are preferred.
_warn_group() {
  local stat line fields catchers=() bit=$((1 << ($(kill -l "$1") - 1)))
  for stat in /proc/[0-9]*/stat; do
    read -r line 2>/dev/null <"$stat" || continue
    read -r -a fields <<<"${line##*) }"
    if ((fields[2] == _child && fields[31] & bit)); then catchers+=("${line%% *}"); fi
  done
  kill -s "$1" -- "${catchers[@]:--$_child}"
}

_heard() {
  _was_interrupted=1
  if [ "$1" = "$_warning" ]; then
    _note warned
  elif [ "$1" = TERM ]; then
    _note terminated
  fi
  [ -n "$_child" ] || return
  # Where Slurm tracks processes by cgroup, even its TERM reaches this shell alone.
  if [ -n "$_is_script" ]; then
    kill -s "$1" "$_child"
  elif [ "$1" = TERM ] && [ "$_warning" != TERM ]; then
    kill -s TERM -- "-$_child"
  else
    _warn_group "$1"
  fi
} 2>/dev/null

# _prepare_output FILE [own]: a file that is this job's alone starts afresh, and the old is kept.
_prepare_output() {
  local number=1
  echo "Output goes to $1"
  [[ $1 != ?*/* || -d ${1%/*} ]] || mkdir -p -- "${1%/*}"
  [ -n "$2" ] || return 0
  _kept_outputs+=("$1")
  [ -f "$1" ] || return 0
  while [ -e "$1.$number" ]; do ((number++)); done
  mv -- "$1" "$1.$number"
}

_child='' _warning='' _is_script=''
source "$_task" || exit $_not_mine
_claim=$_records/claims/$_token
# shellcheck disable=SC2064 # each trap is to name its own signal
for _signal in TERM INT HUP QUIT USR1 USR2 $_warning; do trap "_heard $_signal" "$_signal"; done

set -o noclobber
if ! echo "started $_job_id $SLURM_JOB_NODELIST ${EPOCHREALTIME:-$(date +%s)}" 2>/dev/null >"$_claim"; then
  if [ -e "$_claim" ] && [ -n "$SLURM_RESTART_COUNT" ]; then _note requeued; fi
  exit $_not_mine
fi
set +o noclobber
# A finished attempt's task file is removed before its claim, so this shows a claim to be fresh.
[ -e "$_task" ] || exit $_not_mine

# Slurm gives up a node that is silent, though its jobs may live on. These marks tell which it is.
exec 9> >(
  trap '' TERM INT HUP QUIT USR1 USR2 $_warning
  until read -r -t $_beat_seconds; (($? <= 128)); do _note .; done
)
_beater=$!

# Memory may have been amended since the task file was written.
if [ -n "$_memory_variable" ] && [ -n "${!_memory_variable}" ]; then
  export FORESTALL_MEMORY_MB=$((${!_memory_variable} * _memory_units))
  export FORESTALL_MEMORY_BYTES=$((FORESTALL_MEMORY_MB << 20))
fi
export FORESTALL_NODE=$SLURMD_NODENAME
_prepare

# Job control gives the command a process group, and leaves it able to catch INT and QUIT.
set -m
_run <&0 9>&- &
_child=$!
set +m
_was_interrupted=1
while [ -n "$_was_interrupted" ]; do
  _was_interrupted=''
  wait "$_child" 2>/dev/null
  _status=$?
done

for _output in "${_kept_outputs[@]}"; do
  if [[ -f $_output && -s $_output ]]; then tail -c 16384 -- "$_output"; fi
done
_note "exited $_status ${EPOCHREALTIME:-$(date +%s)}"
# The controller lists this folder, and so hears of the end without asking Slurm.
if ((_status == 0)); then : >"$_claim.done"; else : >"$_claim.failed"; fi
# Slurm lingers for a second over a job that leaves a process behind.
exec 9>&-
wait "$_beater" 2>/dev/null
exit $_status
