#!/usr/bin/env bash
# slurm-up.sh DIR: start a real 4-node Slurm cluster (n1..n4) with accounting and
# enforced limits, on 127.0.0.1. All state lives in DIR.
#   eval "$(./slurm-up.sh DIR)"
# Run it again to restart whatever is down. SLURM_PORT_BASE moves its six ports.
# SLURM_EXTRA_CONF holds more lines for slurm.conf, such as SlurmdTimeout=10.
set -euo pipefail
source "$(dirname "$0")/lib.sh"
[ $# = 1 ] || die "usage: $0 DIR"
DIR=$(realpath -m "$1")
PORT=${SLURM_PORT_BASE:-16810}
# Two ordinary accounts: the site sets no limits for the first, and tight ones for the second.
TEST_USER=slurmtest
LIMITED_USER=slurmlimited
[[ $DIR =~ ^[A-Za-z0-9_./-]{2,70}$ ]] || die "DIR must be short and plain (it holds unix sockets)"

require_root_and_cgroup_v1
{ # one at a time, since several clusters may be starting
  flock 9
  apt_install slurmctld slurmd slurmdbd slurm-client munge mariadb-server procps
  for user in $TEST_USER $LIMITED_USER; do
    id $user >/dev/null 2>&1 || useradd --system --no-create-home --shell /bin/bash $user
  done
} 9<"$HERE/lib.sh"
mkdir -p "$DIR"/{etc,run,log,state,tmp,work,spool/n{1..4}}
chmod 755 "$DIR"
chmod 1777 "$DIR/work"
export SLURM_CONF=$DIR/etc/slurm.conf

if [ ! -f "$SLURM_CONF" ]; then # written once, so that hand edits survive a restart
  # With NoInAddrAny a daemon binds to what its host name resolves to: make that loopback.
  echo "127.0.0.1 localhost $(hostname) ctl dbd n1 n2 n3 n4" >"$DIR/etc/hosts"
  (umask 077 && head -c 128 /dev/urandom >"$DIR/etc/munge.key")

  cat >"$DIR/etc/cgroup.conf" <<CONF
CgroupPlugin=cgroup/v1
ConstrainRAMSpace=yes
ConstrainSwapSpace=yes
CONF

  (umask 077 && cat >"$DIR/etc/slurmdbd.conf") <<CONF
AuthType=auth/munge
AuthInfo=socket=$DIR/run/munge.sock
CommunicationParameters=NoInAddrAny
DbdHost=dbd
DbdPort=$((PORT + 5))
SlurmUser=root
PidFile=$DIR/state/slurmdbd.pid
StorageType=accounting_storage/mysql
StorageHost=localhost
StorageUser=root
CONF

  cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=ctl(127.0.0.1)
SlurmctldPort=$PORT
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$DIR/run/munge.sock
StateSaveLocation=$DIR/state
SlurmctldPidFile=$DIR/state/slurmctld.pid
SlurmdSpoolDir=$DIR/spool/%n
SlurmdPidFile=$DIR/spool/%n/slurmd.pid
MailProg=/bin/true
MpiDefault=none
PropagateResourceLimits=NONE

# Memory is a scheduled resource and the kernel enforces it.
ProctrackType=proctrack/cgroup
TaskPlugin=task/cgroup
JobAcctGatherType=jobacct_gather/cgroup
JobAcctGatherFrequency=task=1
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=100

AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=127.0.0.1
AccountingStoragePort=$((PORT + 5))
AccountingStoragePass=$DIR/run/munge.sock
AccountingStoreFlags=job_comment,job_script
AccountingStorageEnforce=associations,limits,qos

# Short timers, so that failure tests are quick.
KillWait=10
ReturnToService=2
SchedulerParameters=batch_sched_delay=0,sched_interval=1,bf_interval=2

PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
SlurmdParameters=config_overrides
NodeName=n[1-4] NodeHostname=n[1-4] NodeAddr=127.0.0.1,127.0.0.1,127.0.0.1,127.0.0.1 Port=[$((PORT + 1))-$((PORT + 4))] CPUs=2 RealMemory=2000
PartitionName=main      Nodes=ALL PriorityTier=2 PreemptMode=OFF Default=YES
PartitionName=small     Nodes=ALL PriorityTier=2 PreemptMode=OFF MaxTime=10 MaxMemPerNode=250
PartitionName=requeue   Nodes=ALL PriorityTier=1 PreemptMode=REQUEUE
PartitionName=scavenger Nodes=ALL PriorityTier=1 PreemptMode=CANCEL
${SLURM_EXTRA_CONF:-}
CONF
fi

# --force: munged otherwise refuses a DIR below a private or group-writable folder.
start munged munged --foreground --force --origin=127.0.0.1 --socket="$DIR/run/munge.sock" \
  --key-file="$DIR/etc/munge.key" --pid-file="$DIR/state/munged.pid" --seed-file="$DIR/state/munged.seed"

# MariaDB has a unix socket and no TCP port. As it starts, it empties its tmpdir of others' tables.
DB=(--no-defaults --datadir="$DIR/db" --tmpdir="$DIR/tmp" --innodb-log-file-size=16M --innodb-flush-log-at-trx-commit=0)
[ -d "$DIR/db" ] || mariadb-install-db "${DB[@]}" --skip-test-db --skip-name-resolve >"$DIR/log/db-install.log" 2>&1
start mariadb mariadbd "${DB[@]}" --user=root --skip-networking --socket="$DIR/run/db.sock"
wait_for 30 munged munge --no-input --socket="$DIR/run/munge.sock"
wait_for 60 mariadb mariadb-admin --no-defaults --socket="$DIR/run/db.sock" ping

start slurmdbd SLURM_CONF="$SLURM_CONF" MYSQL_UNIX_PORT="$DIR/run/db.sock" "$HERE/box.sh" "$DIR" dbd slurmdbd -D
wait_for 60 slurmdbd sacctmgr -n list cluster

if [ ! -f "$DIR/state/accounts-made" ]; then
  {
    sacctmgr -i add cluster test
    sacctmgr -i add qos brief MaxWall=5
    sacctmgr -i add account science
    sacctmgr -i add user $TEST_USER Account=science QOS=normal,brief DefaultQOS=normal
    sacctmgr -i add user $LIMITED_USER Account=science MaxSubmitJobs=12 MaxWall=30
  } >"$DIR/log/accounts.log" 2>&1
  touch "$DIR/state/accounts-made"
fi

start slurmctld SLURM_CONF="$SLURM_CONF" "$HERE/box.sh" "$DIR" ctl slurmctld -D
wait_for 60 slurmctld bash -c 'scontrol ping | grep -q UP'

for node in n1 n2 n3 n4; do
  start $node SLURM_CONF="$SLURM_CONF" "$HERE/box.sh" "$DIR" $node slurmd -D -b -N $node
done
wait_for 60 "four nodes" bash -c '[ "$(sinfo -h -N -p main -o %t | grep -cE "^(idle|mix|alloc|comp|drain|drng)$")" = 4 ]'

echo "export SLURM_CONF=$SLURM_CONF"
