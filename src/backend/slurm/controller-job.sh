# Runs Forestall's controller as a Slurm job. The lines above set _command, _words and _crashes.
# It renews itself by being requeued, which keeps the job id that others may depend on.

_most_crashes=5

_renew() {
  # Slurm sends TERM as it requeues, and would then keep the job waiting for two minutes,
  # unless it has a start time that still lies ahead when this run of it has been cleared away.
  trap 'scontrol update JobId="$SLURM_JOB_ID" StartTime=now+10; exit 1' TERM
  until scontrol requeue "$SLURM_JOB_ID"; do sleep 5; done
  while :; do sleep 1 & wait; done
}

# Its forerunner's node may have died with the lock in hand.
[ -z "$SLURM_RESTART_COUNT" ] || _command+=(--wait-for-lock)
"${_command[@]}" "${_words[@]}" &
_child=$!
_is_due='' _is_cancelled=''
trap '_is_due=1; kill -TERM $_child' USR1
trap '_is_cancelled=1; kill -TERM $_child' TERM
while kill -0 $_child 2>/dev/null; do wait $_child; done
wait $_child
_status=$?

if ((_status == 0)) || [ -n "$_is_cancelled" ]; then exit $_status; fi
if [ -n "$_is_due" ]; then
  echo "The controller's time is nearly up. It goes on as the same job."
  _renew
fi
if ((_status > 128)); then
  echo crashed >>"$_crashes"
  if (($(wc -l <"$_crashes") <= _most_crashes)); then _renew; fi
fi
exit $_status
